package io.reverbs.engine.internal.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Keeps one principal from taking all the threads of a pool with calls that block. Safe on any thread. */
public final class ThreadShares {
    private static final class Share {
        final ArrayDeque<Runnable> waiting = new ArrayDeque<>(0);
        int running;
    }

    private final Executor pool;
    private final int most;
    private final Map<String, Share> shares = new HashMap<>();

    /** Gives each principal at most {@code most} of the pool's threads at a time. */
    public ThreadShares(Executor pool, int most) {
        this.pool = pool;
        this.most = most;
    }

    /** Tasks beyond the principal's share wait, in order. */
    public Executor of(String principal) {
        return task -> {
            if (enter(principal, task)) {
                start(principal, task);
            }
        };
    }

    /** The next task goes to the back of the pool's queue, so that a backlog does not keep its threads. */
    private void start(String principal, Runnable task) {
        pool.execute(() -> {
            try {
                task.run();
            } finally {
                Runnable next = leave(principal);
                if (next != null) {
                    start(principal, next);
                }
            }
        });
    }

    private synchronized boolean enter(String principal, Runnable task) {
        Share share = shares.computeIfAbsent(principal, _ -> new Share());
        if (share.running == most) {
            share.waiting.add(task);
            return false;
        }
        share.running++;
        return true;
    }

    /** Returns the task that takes over the place, if one waits. */
    private synchronized @Nullable Runnable leave(String principal) {
        Share share = requireNonNull(shares.get(principal));
        Runnable next = share.waiting.poll();
        if (next == null && --share.running == 0) {
            shares.remove(principal);
        }
        return next;
    }
}
