package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Reads packets from a non-blocking socket, in turns. Small ones come through a buffer, many for one call; a large
 * payload goes straight to registered memory. A turn ends once the socket runs dry, so one message costs one call.
 */
final class SocketReader {
    private static final int DIRECT_BYTES = 16 * 1024;
    private static final int READ_AHEAD_BYTES = 128 * 1024;
    private static final int TURN_BYTES = 512 * 1024;
    /** How far to look ahead among large packets, where most of what is read ahead would have to be copied. */
    private static final int GLANCE_BYTES = 1024;

    private final SocketChannel socket;
    private final Buffers buffers;
    /** The start of a header, kept here so that a slow peer holds no buffer. */
    private final MemorySegment fragment = MemorySegment.ofArray(new byte[Header.BYTES]);

    private @Nullable Buffer held;
    private int fragmentBytes;
    private int start;
    private int end;
    private int allowance;
    private int glances;
    private boolean ended;

    SocketReader(SocketChannel socket, Buffers buffers) {
        this.socket = socket;
        this.buffers = buffers;
    }

    /** Whether the stream has ended or broken. */
    boolean hasEnded() {
        return ended;
    }

    /** Returns whether there is anything to read. A turn that was cut short only finishes what it had buffered. */
    boolean beginTurn() {
        if (held != null) {
            allowance = 0;
            return true;
        }
        allowance = TURN_BYTES;
        return fill();
    }

    /** Follows a turn in which all was read that could be, so that at most a piece of a header is left. */
    void endTurn() {
        if (held != null) {
            fragmentBytes = end - start;
            MemorySegment.copy(held.memory, start, fragment, 0, fragmentBytes);
            release();
        }
    }

    /** Drops what has come, for a socket that only serves to wake its reader. */
    void discard() {
        release();
        allowance = TURN_BYTES;
        fill();
        release();
    }

    boolean receive(Header header) {
        while (held == null || end - start < Header.BYTES) {
            if (!fill()) {
                return false;
            }
        }
        header.decode(held.memory, start);
        start += Header.BYTES;
        glances = header.length >= 2 * DIRECT_BYTES ? 2 : glances;
        return true;
    }

    int read(MemorySegment target, long offset, int length) {
        if (start == end && length >= DIRECT_BYTES && glances > 0 && target.isNative()) {
            return pull(buffers.views.range(0, target, offset, length));
        }
        int bytes = available(length);
        if (held != null) {
            MemorySegment.copy(held.memory, start, target, offset, bytes);
        }
        start += bytes;
        return bytes;
    }

    int skip(int length) {
        int bytes = available(length);
        start += bytes;
        return bytes;
    }

    void release() {
        if (held != null) {
            buffers.give(held);
            held = null;
        }
        start = 0;
        end = 0;
    }

    private int available(int wanted) {
        return start < end || fill() ? Math.min(wanted, end - start) : 0;
    }

    /** Reads ahead, after the piece of a header that may be left. Returns whether anything came. */
    private boolean fill() {
        if (allowance <= 0) {
            return false;
        }
        if (held == null) {
            held = buffers.take();
            end = fragmentBytes;
            fragmentBytes = 0;
            MemorySegment.copy(fragment, 0, held.memory, 0, end);
        } else {
            end -= start;
            MemorySegment.copy(held.memory, start, held.memory, 0, end);
            start = 0;
        }
        int limit = glances > 0 ? GLANCE_BYTES : Math.min(READ_AHEAD_BYTES, held.capacity());
        int bytes = pull(held.range(0, end, limit));
        end += bytes;
        glances -= bytes > 0 && glances > 0 ? 1 : 0;
        return bytes > 0;
    }

    private int pull(ByteBuffer target) {
        if (allowance <= 0) {
            return 0;
        }
        int bytes;
        try {
            bytes = socket.read(target);
        } catch (IOException reset) {
            bytes = -1;
        }
        ended |= bytes < 0;
        allowance = target.hasRemaining() ? 0 : allowance - bytes;
        return Math.max(bytes, 0);
    }
}
