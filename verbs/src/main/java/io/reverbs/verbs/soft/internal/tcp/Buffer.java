package io.reverbs.verbs.soft.internal.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One piece of native memory, as copies want it and as a socket wants it. */
final class Buffer {
    final MemorySegment memory;

    private final ByteBuffer whole;
    private final @Nullable ByteBuffer[] cursors = new ByteBuffer[Gather.MAX_PAYLOADS + 1];

    Buffer(ByteBuffer whole) {
        this.whole = whole;
        this.memory = MemorySegment.ofBuffer(whole);
    }

    int capacity() {
        return whole.capacity();
    }

    /** A range, without allocating. Ranges that are used together need different cursors. */
    ByteBuffer range(int cursor, int from, int to) {
        ByteBuffer bytes = cursors[cursor];
        if (bytes == null) {
            bytes = whole.duplicate();
            cursors[cursor] = bytes;
        }
        return bytes.limit(to).position(from);
    }
}
