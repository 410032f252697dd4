package io.reverbs.verbs.soft.internal.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The large payloads of the run of packets that is being written, which stay in registered memory. Each has a hole in
 * the writer's buffer, which is filled only if the socket refuses it. One link of a port writes at a time.
 */
final class Gather {
    static final int MAX_PAYLOADS = 16;

    private final Views views;
    private final int[] holes = new int[MAX_PAYLOADS];
    /** The buffer's pieces, with a payload between each two. */
    private final @Nullable ByteBuffer[] vector = new ByteBuffer[2 * MAX_PAYLOADS + 1];

    private int count;

    Gather(Views views) {
        this.views = views;
    }

    boolean isFull() {
        return count == MAX_PAYLOADS;
    }

    void add(int hole, MemorySegment payload, long offset, int length) {
        vector[2 * count + 1] = views.range(count, payload, offset, length);
        holes[count++] = hole;
    }

    /** Writes the buffer up to {@code end} in one call, and returns how far the socket took it. The rest is whole. */
    int write(SocketChannel socket, Buffer buffer, int end) throws IOException {
        try {
            int from = 0;
            for (int i = 0; i < count; i++) {
                vector[2 * i] = buffer.range(i, from, holes[i]);
                from = holes[i] + payload(i).remaining();
                holes[i] = from;
            }
            vector[2 * count] = buffer.range(count, from, end);
            int written = (int) socket.write(vector, 0, 2 * count + 1);
            for (int i = 0; i < count; i++) {
                // By now each hole is known by its end, and its payload has moved past what was written.
                ByteBuffer rest = payload(i);
                if (rest.hasRemaining()) {
                    buffer.range(0, holes[i] - rest.remaining(), holes[i]).put(rest);
                }
            }
            return written;
        } catch (IllegalStateException e) {
            throw new IOException("Registered memory was freed while it was being sent", e);
        } finally {
            clear();
        }
    }

    void clear() {
        Arrays.fill(vector, 0, 2 * count + 1, null);
        count = 0;
    }

    private ByteBuffer payload(int index) {
        return Objects.requireNonNull(vector[2 * index + 1]);
    }
}
