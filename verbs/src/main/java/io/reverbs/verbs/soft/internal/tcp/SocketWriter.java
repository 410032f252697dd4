package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes whole packets to a non-blocking socket. Small ones are gathered for one call, and a large payload goes
 * straight from registered memory. Only what the socket refuses is copied and kept.
 */
final class SocketWriter {
    /** From this size, a copy costs more than a call of its own. */
    private static final int DIRECT_BYTES = 32 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(SocketWriter.class);

    private final SocketChannel socket;
    private final Buffers buffers;
    private final @Nullable ByteBuffer[] pair = new ByteBuffer[2];
    private Buffers.@Nullable Buffer held;
    private int start;
    private int end;
    private boolean blocked;
    private boolean failed;

    SocketWriter(SocketChannel socket, Buffers buffers) {
        this.socket = socket;
        this.buffers = buffers;
    }

    /** Whether the socket has refused bytes, which wait for another {@link #flush}. */
    boolean isBlocked() {
        return blocked;
    }

    boolean write(Header header, MemorySegment payload, long offset) {
        int length = header.length;
        if (!blocked && end > Buffers.BATCH_BYTES - DIRECT_BYTES) {
            flush();
        }
        if (blocked || failed) {
            return false;
        }
        Buffers.Buffer buffer = hold();
        header.encode(buffer.memory(), end);
        if (length >= DIRECT_BYTES) {
            try {
                writeDirect(buffer, payload, offset, length);
            } catch (IOException e) {
                fail(e);
            }
        } else {
            MemorySegment.copy(payload, offset, buffer.memory(), end + Header.BYTES, length);
            end += Header.BYTES + length;
        }
        return !failed;
    }

    /** Adds a packet without payload even if the socket is blocked. There is room for a few. */
    void force(Header header) {
        if (!failed) {
            header.encode(hold().memory(), end);
            end += Header.BYTES;
        }
    }

    void flush() {
        try {
            if (held != null) {
                start += socket.write(held.bytes().limit(end).position(start));
                settle();
            }
        } catch (IOException e) {
            fail(e);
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

    /** The link breaks only once reading ends too, since the peer's last words may tell why. */
    private void fail(IOException cause) {
        LOG.debug("Could not write: {}", cause.getMessage());
        failed = true;
        blocked = false;
        release();
        try {
            socket.shutdownOutput();
        } catch (IOException e) {
            LOG.trace("The socket is already dead", e);
        }
    }

    private void settle() {
        blocked = start < end;
        if (!blocked) {
            release();
        }
    }
}
