package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes whole packets to a non-blocking socket. Small ones are gathered for one call, and a large payload goes
 * straight from registered memory. Only what the socket refuses is copied and kept.
 */
final class SocketWriter {
    /** From this size, a copy costs more than a call of its own. */
    private static final int DIRECT_BYTES = 32 * 1024;

    private final SocketChannel socket;
    private final Buffers buffers;
    private final @Nullable ByteBuffer[] pair = new ByteBuffer[2];
    private Buffers.@Nullable Buffer held;
    private int start;
    private int end;
    private boolean blocked;

    SocketWriter(SocketChannel socket, Buffers buffers) {
        this.socket = socket;
        this.buffers = buffers;
    }

    /** Whether the socket has refused bytes, which wait for another {@link #flush}. */
    boolean isBlocked() {
        return blocked;
    }

    boolean write(Header header, MemorySegment payload, long offset) throws IOException {
        int length = header.length;
        if (!blocked && end > Buffers.BATCH_BYTES - DIRECT_BYTES) {
            flush();
        }
        if (blocked) {
            return false;
        }
        Buffers.Buffer buffer = hold();
        header.encode(buffer.memory(), end);
        if (length >= DIRECT_BYTES) {
            writeDirect(buffer, payload, offset, length);
        } else {
            MemorySegment.copy(payload, offset, buffer.memory(), end + Header.BYTES, length);
            end += Header.BYTES + length;
        }
        return true;
    }

    /** Adds a packet without payload even if the socket is blocked. There is room for a few. */
    void force(Header header) {
        header.encode(hold().memory(), end);
        end += Header.BYTES;
    }

    void flush() throws IOException {
        if (held != null) {
            start += socket.write(held.bytes().limit(end).position(start));
            settle();
        }
    }

    void release() {
        if (held != null) {
            buffers.give(held);
            held = null;
        }
        start = 0;
        end = 0;
    }

    private Buffers.Buffer hold() {
        if (held == null) {
            held = buffers.take();
        }
        return held;
    }

    private void writeDirect(Buffers.Buffer buffer, MemorySegment payload, long offset, int length) throws IOException {
        ByteBuffer direct = buffers.view(payload, offset, length);
        pair[0] = buffer.bytes().limit(end + Header.BYTES).position(start);
        pair[1] = direct;
        try {
            socket.write(pair);
        } finally {
            Arrays.fill(pair, null);
        }
        start = buffer.bytes().position();
        end += Header.BYTES;
        int left = direct.remaining();
        try {
            MemorySegment.copy(payload, offset + length - left, buffer.memory(), end, left);
        } catch (IllegalStateException e) {
            throw new IOException("Registered memory was freed in the middle of a packet", e);
        }
        end += left;
        settle();
    }

    private void settle() {
        blocked = start < end;
        if (!blocked) {
            release();
        }
    }
}
