package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes runs of whole packets to a non-blocking socket, each in one call. Small payloads are copied beside their
 * headers, and large ones go straight from registered memory. What the socket refuses is kept.
 */
final class SocketWriter {
    private static final Logger LOG = LoggerFactory.getLogger(SocketWriter.class);
    private static final int DIRECT_BYTES = 32 * 1024;
    /** Kept free for {@link #force}. */
    private static final int RESERVE = 8 * Header.BYTES;

    private final SocketChannel socket;
    private final Buffers buffers;
    private @Nullable Buffer held;
    private int start;
    private int end;
    private boolean gathering;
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

    int maxPayload() {
        return (capacity() - Buffers.HEADROOM) / 2;
    }

    boolean write(Header header, MemorySegment payload, long offset) {
        int length = header.length;
        if (!blocked && (end + Header.BYTES + length > capacity() - RESERVE || buffers.gather.isFull())) {
            flush();
        }
        if (blocked || failed) {
            return false;
        }
        if (length >= DIRECT_BYTES) {
            buffers.gather.add(end + Header.BYTES, payload, offset, length);
            gathering = true;
        } else {
            MemorySegment.copy(payload, offset, hold().memory, end + Header.BYTES, length);
        }
        force(header);
        end += length;
        return true;
    }

    /** Adds a header even if the socket is blocked. There is room for a few. */
    void force(Header header) {
        if (!failed) {
            header.encode(hold().memory, end);
            end += Header.BYTES;
        }
    }

    void flush() {
        if (held == null) {
            return;
        }
        try {
            start += gathering ? buffers.gather.write(socket, held, end) : socket.write(held.range(0, start, end));
            gathering = false;
            blocked = start < end;
            if (!blocked) {
                release();
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    void release() {
        if (gathering) {
            buffers.gather.clear();
        }
        if (held != null) {
            buffers.give(held);
            held = null;
        }
        start = end = 0;
        gathering = blocked = false;
    }

    private int capacity() {
        return held == null ? buffers.nextCapacity() : held.capacity();
    }

    private Buffer hold() {
        if (held == null) {
            held = buffers.take();
        }
        return held;
    }

    /** The link breaks only once reading ends too, since the peer's last words may tell why. */
    private void fail(IOException cause) {
        LOG.debug("Could not write: {}", cause.getMessage());
        failed = true;
        release();
        try {
            socket.shutdownOutput();
        } catch (IOException e) {
            LOG.trace("The socket is already dead", e);
        }
    }
}
