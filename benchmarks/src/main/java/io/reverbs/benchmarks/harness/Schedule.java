package io.reverbs.benchmarks.harness;

import java.util.concurrent.locks.LockSupport;

/** Evenly spaced send times on the clock of {@link System#nanoTime}. */
record Schedule(long originNanos, double intervalNanos) {
    /** A parked thread wakes about this late, so the end of a wait is spent awake. */
    private static final long PARK_SLACK_NANOS = 100_000;

    long timeOf(long tick) {
        return originNanos + (long) Math.ceil(tick * intervalNanos);
    }

    /** The first tick that still lies ahead. */
    long nextTick() {
        return (long) ((System.nanoTime() - originNanos) / intervalNanos) + 1;
    }

    /** Yields where it would spin, so that the subject's threads go first when cores are few. */
    @SuppressWarnings("ThreadPriorityCheck")
    void await(long tick) {
        long due = timeOf(tick);
        LockSupport.parkNanos(due - System.nanoTime() - PARK_SLACK_NANOS);
        while (due - System.nanoTime() > 0) {
            Thread.yield();
        }
    }
}
