package io.reverbs.actors.internal.plain;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The memory that a user has registered for one connection. Safe on any thread. */
final class Regions {
    private final ProtectionDomain domain;
    private final Set<Region> open = ConcurrentHashMap.newKeySet();

    Regions(ProtectionDomain domain) {
        this.domain = domain;
    }

    MemoryRegion register(MemorySegment memory, int access) {
        Region region = new Region(domain.register(memory, access));
        open.add(region);
        return region;
    }

    /** Whether the range is registered here and still mapped. */
    boolean covers(long address, int length) {
        for (Region region : open) {
            MemorySegment memory = region.memory();
            long offset = address - memory.address();
            if (offset >= 0
                    && offset <= memory.byteSize() - length
                    && memory.scope().isAlive()) {
                return true;
            }
        }
        return false;
    }

    void close() {
        open.forEach(Region::deregister);
    }

    /** Its keys outlive the connection, so that a user who has not heard of the end yet learns of it from the post. */
    private final class Region implements MemoryRegion {
        private final MemoryRegion registered;
        private final int localKey;
        private final int remoteKey;
        private volatile boolean closedByUser;

        Region(MemoryRegion registered) {
            this.registered = registered;
            this.localKey = registered.localKey();
            this.remoteKey = registered.remoteKey();
        }

        @Override
        public MemorySegment memory() {
            return registered.memory();
        }

        @Override
        public int localKey() {
            if (closedByUser || !memory().scope().isAlive()) {
                throw new IllegalStateException("The memory region, or its arena, is closed");
            }
            return localKey;
        }

        @Override
        public int remoteKey() {
            return remoteKey;
        }

        @Override
        public void close() {
            closedByUser = true;
            deregister();
        }

        void deregister() {
            registered.close();
            open.remove(this);
        }
    }
}
