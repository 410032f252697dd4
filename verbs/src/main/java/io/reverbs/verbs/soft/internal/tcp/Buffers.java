package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The native buffers that a port's links share. A link holds one only while it has bytes in it. */
final class Buffers {
    /** One piece of native memory, as a socket wants it and as copies want it. */
    record Buffer(ByteBuffer bytes, MemorySegment memory) {}

    private record View(MemorySegment memory, long start, ByteBuffer bytes) {}

    /** Small packets gather up to this size, and reads look this far ahead. */
    static final int BATCH_BYTES = 128 * 1024;

    /** Room for a batch and for a packet after it that the socket would not take. */
    private static final int BYTES = BATCH_BYTES + Header.BYTES + Header.MAX_PAYLOAD;

    private static final int MAX_SPARE = 16;
    private static final int VIEW_SLOTS = 64;
    private static final long VIEW_STRIDE = 1L << 30;

    private final ArrayDeque<Buffer> spare = new ArrayDeque<>();
    // Weak, so that the cache keeps no user's memory alive.
    private final List<WeakReference<View>> views =
            new ArrayList<>(Collections.nCopies(VIEW_SLOTS, new WeakReference<>(null)));

    Buffer take() {
        if (!spare.isEmpty()) {
            return spare.pop();
        }
        ByteBuffer bytes = ByteBuffer.allocateDirect(BYTES);
        return new Buffer(bytes, MemorySegment.ofBuffer(bytes));
    }

    void give(Buffer buffer) {
        if (spare.size() < MAX_SPARE) {
            spare.push(buffer);
        }
    }

    /** A range of registered memory for a socket call, good until the next view is asked for. */
    @SuppressWarnings("ReferenceEquality") // An equal segment may belong to an arena that is closed.
    ByteBuffer view(MemorySegment memory, long offset, int length) {
        long start = offset & -VIEW_STRIDE;
        int slot = Math.floorMod((memory.address() + start) >>> 6, VIEW_SLOTS - 3);
        View view = views.get(slot).get();
        if (view == null || view.memory != memory || view.start != start) {
            long size = Math.min(memory.byteSize() - start, VIEW_STRIDE + Header.MAX_PAYLOAD);
            view = new View(memory, start, memory.asSlice(start, size).asByteBuffer());
            views.set(slot, new WeakReference<>(view));
        }
        int position = (int) (offset - start);
        return view.bytes.limit(position + length).position(position);
    }
}
