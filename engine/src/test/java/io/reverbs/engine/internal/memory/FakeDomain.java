package io.reverbs.engine.internal.memory;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Registers memory, up to a locked-memory limit, and does nothing else. */
public final class FakeDomain implements ProtectionDomain {
    record Region(FakeDomain domain, MemorySegment memory, int access, int localKey, int remoteKey)
            implements MemoryRegion {
        @Override
        public void close() {
            domain.regions.remove(this);
        }
    }

    final List<Region> regions = new ArrayList<>();
    long lockLimit = Long.MAX_VALUE;
    private int keys;

    long locked() {
        return regions.stream().mapToLong(region -> region.memory.byteSize()).sum();
    }

    @Override
    public MemoryRegion register(MemorySegment memory, int access) {
        if (memory.byteSize() > lockLimit - locked()) {
            throw new VerbsException("register", VerbsException.ENOMEM, "raise ulimit -l");
        }
        regions.add(new Region(this, memory, access, ++keys, ++keys));
        return regions.getLast();
    }

    @Override
    public MemoryWindow allocateWindow() {
        throw new UnsupportedOperationException();
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        throw new UnsupportedOperationException();
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
