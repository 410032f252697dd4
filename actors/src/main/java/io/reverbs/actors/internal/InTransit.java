package io.reverbs.actors.internal;

import io.reverbs.config.SessionSettings;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Bounds the calls that are on their way to a session's loop. Callers and the loop each keep a running total, of calls
 * in the high bits and bytes in the low. Callers look at the loop's only when they seem to be at the bound, so the two
 * do not pass a cache line back and forth.
 */
final class InTransit {
    private static final int CALL_SHIFT = 42;
    /** The middle of an array, with a cache line to itself. */
    private static final int PADDED = 8;

    private final SessionSettings settings;
    private final AtomicLong entered = new AtomicLong();
    private final AtomicLongArray left = new AtomicLongArray(2 * PADDED);
    private volatile long leftAtLeast;

    InTransit(SessionSettings settings) {
        this.settings = settings;
    }

    /** On any thread. Throws at the bound. */
    void enter(long bytes) {
        long before = entered.getAndAdd(weight(bytes));
        if (isFull(before - leftAtLeast)) {
            long now = left.getAcquire(PADDED);
            leftAtLeast = now;
            if (isFull(before - now)) {
                entered.addAndGet(-weight(bytes));
                throw Call.full(settings);
            }
        }
    }

    /** On the loop. */
    void leave(long bytes) {
        left.setRelease(PADDED, left.getPlain(PADDED) + weight(bytes));
    }

    /** The difference is negative if calls that entered later have left already, and then there is room. */
    private boolean isFull(long difference) {
        return difference > 0
                && Caller.isFull(settings, difference >>> CALL_SHIFT, difference & ((1L << CALL_SHIFT) - 1));
    }

    private static long weight(long bytes) {
        return 1L << CALL_SHIFT | bytes;
    }
}
