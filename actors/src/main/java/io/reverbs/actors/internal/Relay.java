package io.reverbs.actors.internal;

import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Takes items off the loops to one receiver, one at a time and in order. Any thread may offer and none waits: a
 * receiver that falls behind misses items, and is told how many.
 */
final class Relay<T> {
    /** Its methods may block, and are never called two at a time. */
    interface Receiver<T> extends Consumer<T> {
        void onMissed(long count);

        /** {@link #accept} or {@link #onMissed} threw. This must not. */
        void onFailure(Throwable failure);
    }

    private final Executor executor;
    private final int capacity;
    private final Receiver<T> receiver;
    private final ArrayDeque<T> queue = new ArrayDeque<>();
    private CompletableFuture<Void> idle = CompletableFuture.completedFuture(null);
    private boolean draining;
    private boolean closed;
    private long missed;

    Relay(Executor executor, int capacity, Receiver<T> receiver) {
        this.executor = executor;
        this.capacity = capacity;
        this.receiver = receiver;
    }

    /** @param vital whether it displaces the oldest item of a full queue; others take only the first half */
    void offer(T item, boolean vital) {
        if (enqueue(item, vital)) {
            executor.execute(this::drain);
        }
    }

    /** Completes when nothing is queued and the receiver has returned. */
    synchronized CompletableFuture<Void> whenIdle() {
        return idle;
    }

    /** Drops what is queued, and all that is offered later. A call that is under way goes on. */
    synchronized void close() {
        closed = true;
        missed = 0;
        queue.clear();
    }

    /** Returns whether a drain has to be started. */
    private synchronized boolean enqueue(T item, boolean vital) {
        if (closed) {
            return false;
        }
        if (queue.size() >= (vital ? capacity : capacity / 2)) {
            missed++;
            if (!vital) {
                return false;
            }
            queue.remove();
        }
        queue.add(item);
        if (draining) {
            return false;
        }
        draining = true;
        idle = new CompletableFuture<>();
        return true;
    }

    private void drain() {
        CompletableFuture<Void> drained = whenIdle();
        while (deliverNext()) {}
        drained.complete(null);
    }

    private boolean deliverNext() {
        T item;
        long gap = 0;
        synchronized (this) {
            item = queue.poll();
            // Said once the receiver has caught up, or has missed a whole queue, so that saying it is no storm.
            if (item == null || missed >= capacity) {
                gap = missed;
                missed = 0;
            }
            if (item == null && gap == 0) {
                draining = false;
                return false;
            }
        }
        try {
            if (item != null) {
                receiver.accept(item);
            }
            if (gap > 0) {
                receiver.onMissed(gap);
            }
        } catch (Throwable failure) {
            receiver.onFailure(failure);
        }
        return true;
    }
}
