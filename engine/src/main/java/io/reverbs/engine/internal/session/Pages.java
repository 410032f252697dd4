package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.Unchanging;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The spare pages of a loop's outboxes. Pages are on the heap, so what waits for a slow or dead peer holds no
 * registered memory.
 */
final class Pages {
    /** Whole frames, as many as one packet holds; or the head of one, whose body stays in its message. */
    static final class Page {
        final byte[] bytes;

        @Nullable
        Unchanging message;

        int offsetInMessage;
        long start;
        int length;

        @Nullable
        Page next;

        Page(int capacity) {
            bytes = new byte[capacity];
        }

        long end() {
            return start + length;
        }
    }

    private static final int SPARE_BYTES = 4 << 20;

    final int capacity;
    private final ArrayDeque<Page> spare = new ArrayDeque<>();

    Pages(int packetSize) {
        capacity = packetSize - Wire.HEADER_BYTES;
    }

    Page take() {
        return spare.isEmpty() ? new Page(capacity) : spare.pop();
    }

    void give(Page page) {
        page.next = null;
        if (page.message == null && spare.size() < SPARE_BYTES / capacity) {
            spare.push(page);
        }
    }
}
