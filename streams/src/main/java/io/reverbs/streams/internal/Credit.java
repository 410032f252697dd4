package io.reverbs.streams.internal;

import io.reverbs.engine.Payload;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds what one thread has given another and that has yet to take. Waking a thread is dear, so the giver hears from
 * the taker only after it has found no room, and once a quarter of the window is free again.
 */
final class Credit {
    /** What an element costs beyond its bytes, so that empty ones are bounded too. */
    private static final int OVERHEAD = 32;

    private static final long NOT_WAITING = Long.MAX_VALUE;

    private final int window;
    private final AtomicLong taken = new AtomicLong();
    private final AtomicLong wakeAt = new AtomicLong(NOT_WAITING);

    // The giver's.
    private long given;
    private long knownTaken;

    Credit(int window) {
        this.window = window;
    }

    static long costOf(Payload element) {
        return element.length() + OVERHEAD;
    }

    void give(long cost) {
        given += cost;
    }

    /** For the giver. After a no, some later {@link #take} returns true. */
    boolean hasRoom() {
        if (given - knownTaken < window || hasRoomNow()) {
            return true;
        }
        wakeAt.set(given - window + window / 4);
        return hasRoomNow();
    }

    /** Returns whether the giver must be woken. */
    boolean take(long cost) {
        long total = taken.addAndGet(cost);
        long due = wakeAt.get();
        return total >= due && wakeAt.compareAndSet(due, NOT_WAITING);
    }

    private boolean hasRoomNow() {
        knownTaken = taken.get();
        return given - knownTaken < window;
    }
}
