package io.reverbs.verbs.ibverbs.internal;

import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Marks that the one thread of a data path is inside a native call, so that a close in another thread can wait for it.
 *
 * <p>The user sets the mark and then reads the handle; the closer clears the handle and then reads the mark. That takes
 * a fence on both sides, and the closer pays for both: the user's side is two plain stores.
 */
final class Gate {
    private static final long PAUSE_NANOS = 10_000;

    private final AtomicBoolean occupied = new AtomicBoolean();

    void enter() {
        occupied.setOpaque(true);
    }

    void leave() {
        occupied.setRelease(false);
    }

    /** Call after the handle has been cleared. */
    static void awaitEmpty(Gate... gates) {
        // Closing a shared arena makes the JVM shake hands with every thread, which is a fence in each of them.
        Arena.ofShared().close();
        for (Gate gate : gates) {
            while (gate.occupied.get()) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }
}
