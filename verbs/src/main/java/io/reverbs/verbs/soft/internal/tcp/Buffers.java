package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * The native buffers that a port's links share. A link holds one only while it has bytes in it, which is for long only
 * if its peer has stalled. Once many have, the rest get small ones.
 */
final class Buffers {
    /** For the headers of a run of payloads whose sizes are round numbers. */
    static final int HEADROOM = 4096;

    private static final int LARGE = 2 * Header.MAX_PAYLOAD + HEADROOM;
    private static final int SMALL = 32 * 1024 + HEADROOM;
    private static final int MAX_LARGE = 16;

    final Views views = new Views();
    final Gather gather = new Gather(views);

    private final ArrayDeque<Buffer> spareLarge = new ArrayDeque<>();
    private final ArrayDeque<Buffer> spareSmall = new ArrayDeque<>();
    private int largeInUse;

    /** Of the buffer that {@link #take} would return. */
    int nextCapacity() {
        return largeInUse < MAX_LARGE ? LARGE : SMALL;
    }

    Buffer take() {
        int capacity = nextCapacity();
        Buffer spare = (capacity == LARGE ? spareLarge : spareSmall).poll();
        Buffer buffer = spare == null ? new Buffer(ByteBuffer.allocateDirect(capacity)) : spare;
        largeInUse += capacity == LARGE ? 1 : 0;
        return buffer;
    }

    void give(Buffer buffer) {
        if (buffer.capacity() == LARGE) {
            largeInUse--;
            spareLarge.push(buffer);
        } else if (spareSmall.size() < MAX_LARGE) {
            spareSmall.push(buffer);
        }
    }
}
