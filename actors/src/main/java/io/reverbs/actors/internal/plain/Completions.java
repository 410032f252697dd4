package io.reverbs.actors.internal.plain;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Polls a plain connection's completion queue when its stream asks, and to the end when it drains. What the stream has
 * not taken by then waits on the heap, so that a slow stream holds up no close. The loop owns it.
 */
final class Completions implements Loop.Poller {
    private static final int BATCH = 64;

    /** The id of the two requests that end a drain. It is random, since users may give theirs any id. */
    final long marker;

    private final Loop loop;
    private final CompletionQueue queue;
    private final WorkQueues work;
    private final PlainHome home;
    private final CompletionBatch polled = new CompletionBatch(BATCH);
    private final ArrayDeque<CompletionBatch> ready = new ArrayDeque<>();
    private final Timer drainDeadline;

    private @Nullable CompletableFuture<Optional<CompletionBatch>> demand;
    private @Nullable Runnable whenDrained;
    private int markersSeen;
    private boolean finished;

    Completions(Loop loop, CompletionQueue queue, WorkQueues work, PlainHome home) {
        this.loop = loop;
        this.queue = queue;
        this.work = work;
        this.home = home;
        this.marker = loop.random().nextLong();
        this.drainDeadline = loop.timer(this::finish);
        loop.add(this);
    }

    /** Completes {@code next} on the loop, with nothing if there will be no more. One at a time. */
    void request(CompletableFuture<Optional<CompletionBatch>> next) {
        demand = next;
        serve();
    }

    /** Runs {@code done} when both markers have come or the time is up. The queue is not touched after that. */
    void drain(Duration patience, Runnable done) {
        whenDrained = done;
        drainDeadline.set(loop.after(markersSeen == 2 ? 0 : patience.toNanos()));
    }

    @Override
    public boolean poll() {
        try {
            if (!isWanted() || queue.poll(polled) == 0) {
                return false;
            }
        } catch (RuntimeException failure) {
            onFailure(failure);
            return true;
        }
        loop.markBusy();
        Status status = work.settle(polled);
        if (status != Status.SUCCESS) {
            home.onFailedRequest(status);
        }
        keepCopy();
        serve();
        if (markersSeen == 2 && whenDrained != null) {
            finish();
        }
        return true;
    }

    @Override
    public void arm() {
        try {
            if (isWanted()) {
                queue.arm();
            }
        } catch (RuntimeException failure) {
            loop.execute(() -> onFailure(failure));
        }
    }

    private boolean isWanted() {
        return !finished && (demand != null || whenDrained != null);
    }

    private void keepCopy() {
        CompletionBatch copy = new CompletionBatch(polled.size());
        for (int i = 0; i < polled.size(); i++) {
            if (polled.id(i) == marker) {
                markersSeen++;
            } else {
                copy.add(
                        polled.id(i),
                        polled.status(i),
                        polled.queuePair(i),
                        polled.isReceive(i),
                        polled.length(i),
                        polled.hasImmediate(i),
                        polled.immediate(i));
            }
        }
        if (copy.size() > 0) {
            ready.add(copy);
        }
    }

    private void serve() {
        CompletableFuture<Optional<CompletionBatch>> waiting = demand;
        if (waiting != null && (finished || !ready.isEmpty())) {
            demand = null;
            waiting.complete(Optional.ofNullable(ready.poll()));
        }
    }

    private void onFailure(RuntimeException failure) {
        home.end(PlainHome.ending(Reason.LOCAL_FAILURE, "the completion queue failed", failure));
        markersSeen = 2; // They will never come.
        finish();
    }

    private void finish() {
        finished = true;
        drainDeadline.cancel();
        // Not at once: the loop may be going through its pollers.
        loop.execute(() -> loop.remove(this));
        serve();
        Runnable done = whenDrained;
        whenDrained = null;
        if (done != null) {
            done.run();
        }
    }
}
