package io.reverbs.engine.internal.session;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The frames that an {@link Inbox} holds. Those that pass a paused handler are kept apart, to be found at once. */
final class Backlog {
    private final ArrayDeque<Held> passing = new ArrayDeque<>(0);
    private final ArrayDeque<Held> others = new ArrayDeque<>(0);

    /** A paused handler may well be waiting for a reply, so replies and offers pass what it has held back. */
    static boolean passesPause(int type) {
        return type == Wire.REPLY || type == Wire.FAILURE || type >= Wire.IDLE;
    }

    boolean isEmpty() {
        return passing.isEmpty() && others.isEmpty();
    }

    void add(Held held) {
        queueOf(held).add(held);
    }

    @Nullable
    Held oldest() {
        Held one = passing.peek();
        Held other = others.peek();
        return one == null || (other != null && other.position < one.position) ? other : one;
    }

    @Nullable
    Held oldestPassing() {
        return passing.peek();
    }

    /** Takes out one of the two oldest. */
    void remove(Held held) {
        queueOf(held).remove();
    }

    void release() {
        for (Held held; (held = oldest()) != null; remove(held)) {
            held.release();
        }
    }

    private ArrayDeque<Held> queueOf(Held held) {
        return passesPause(held.type) ? passing : others;
    }
}
