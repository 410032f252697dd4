package io.reverbs.actors.internal.remoting;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for work that may block. */
final class ThreadPools {
    private static final long KEEP_ALIVE_SECONDS = 10;

    /** Takes what is offered only if a thread is waiting for it, which makes its pool grow before it queues. */
    private static final class HandOff extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1;

        @Override
        public boolean offer(Runnable task) {
            return tryTransfer(task);
        }
    }

    private ThreadPools() {}

    /**
     * A pool that starts a thread only when all are busy. A fixed one would start them all and use them in turn, each
     * with cold caches.
     *
     * @param late runs what comes after the pool's shutdown
     */
    static ThreadPoolExecutor elastic(String name, int maxThreads, Executor late) {
        HandOff queue = new HandOff();
        return new ThreadPoolExecutor(
                0,
                maxThreads,
                KEEP_ALIVE_SECONDS,
                TimeUnit.SECONDS,
                queue,
                Thread.ofPlatform().name(name, 0).daemon().factory(),
                (task, pool) -> {
                    queue.put(task);
                    if (pool.isShutdown() && queue.remove(task)) {
                        late.execute(task);
                    } else if (pool.getPoolSize() == 0 && queue.remove(task)) {
                        pool.execute(task); // Every thread has retired since the pool was found full.
                    }
                });
    }
}
