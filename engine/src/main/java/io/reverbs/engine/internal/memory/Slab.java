package io.reverbs.engine.internal.memory;

import io.reverbs.engine.internal.loop.Cleanup;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory under one registration, which is made again when the device is reopened. It carries no remote access. */
final class Slab {
    final MemorySegment memory;
    /** Null for a segment that its user owns. */
    final @Nullable Arena arena;

    volatile @Nullable MemoryRegion region;

    Slab(MemorySegment memory, @Nullable Arena arena) {
        this.memory = memory;
        this.arena = arena;
    }

    synchronized void register(ProtectionDomain domain, boolean windows) {
        if (region == null) {
            int access = (memory.isReadOnly() ? 0 : Access.LOCAL_WRITE) | (windows ? Access.BIND_WINDOW : 0);
            region = domain.register(memory, access);
        }
    }

    synchronized void deregister() {
        MemoryRegion registered = region;
        if (registered != null) {
            Cleanup.insist(registered::close);
            region = null;
        }
    }

    void free() {
        deregister();
        if (arena != null) {
            arena.close();
        }
    }
}
