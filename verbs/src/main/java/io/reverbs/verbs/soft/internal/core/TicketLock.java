package io.reverbs.verbs.soft.internal.core;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A fair lock that costs one atomic instruction when free. Fair, or a spinning loop would starve control calls; and
 * waiters spin first, because it is held for less time than it takes to wake a thread. Not reentrant.
 */
final class TicketLock {
    private static final int SPINS = 256;
    private static final int YIELDS = 64;
    private static final long PARK_NANOS = 20_000;

    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger serving = new AtomicInteger();

    void lock() {
        int ticket = next.getAndIncrement();
        if (serving.getAcquire() != ticket) {
            awaitTurn(ticket);
        }
    }

    void unlock() {
        serving.setRelease(serving.getPlain() + 1);
    }

    @SuppressWarnings("ThreadPriorityCheck") // The holder may be waiting for this very core.
    private void awaitTurn(int ticket) {
        for (long attempt = 0; serving.getAcquire() != ticket; attempt++) {
            if (attempt < SPINS) {
                Thread.onSpinWait();
            } else if (attempt < SPINS + YIELDS) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(PARK_NANOS);
            }
        }
    }
}
