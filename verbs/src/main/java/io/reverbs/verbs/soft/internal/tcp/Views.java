package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Registered memory as the byte buffers that sockets need, cached since making one allocates. */
final class Views {
    private record View(MemorySegment memory, long start, Buffer buffer) {}

    /** A prime, as regions tend to start at round addresses. */
    private static final int SLOTS = 61;
    /** A byte buffer holds under 2 GiB, so a larger region is seen through several that overlap by a packet. */
    private static final long STRIDE = 1L << 30;

    // Weak, so that the cache keeps no user's memory alive.
    private final List<WeakReference<View>> cache =
            new ArrayList<>(Collections.nCopies(SLOTS, new WeakReference<>(null)));

    /** As {@link Buffer#range}, for at most a packet's payload. */
    // An equal segment may belong to an arena that is closed.
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    ByteBuffer range(int cursor, MemorySegment memory, long offset, int length) {
        long start = offset & -STRIDE;
        int slot = Math.floorMod(memory.address() + start, SLOTS);
        View view = cache.get(slot).get();
        if (view == null || view.memory != memory || view.start != start) {
            long size = Math.min(memory.byteSize() - start, STRIDE + Header.MAX_PAYLOAD);
            view = new View(
                    memory, start, new Buffer(memory.asSlice(start, size).asByteBuffer()));
            cache.set(slot, new WeakReference<>(view));
        }
        int from = (int) (offset - start);
        return view.buffer.range(cursor, from, from + length);
    }
}
