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

    /** Call it on a thread of the engine's, to which a confined arena's memory is closed. */
    static Slab ofUser(MemorySegment memory) {
        require(memory.isNative(), "Heap memory cannot be registered, since the collector moves it");
        require(memory.byteSize() > 0, "An empty segment cannot be registered");
        require(memory.scope().isAlive(), "The segment's arena is closed");
        require(
                memory.isAccessibleBy(Thread.currentThread()),
                "Memory of a confined arena cannot be registered: use a shared one");
        return new Slab(memory, null);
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

    private static void require(boolean allowed, String otherwise) {
        if (!allowed) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
