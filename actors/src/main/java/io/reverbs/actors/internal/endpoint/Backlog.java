package io.reverbs.actors.internal.endpoint;

import io.reverbs.actors.internal.Call;
import io.reverbs.actors.internal.Caller;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Counter;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.loop.Timer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The calls to one peer that have not begun, in order. Callers' threads have no clock, so a call's deadline is fixed
 * when a loop first finds it waiting. Its route's lock guards it.
 */
final class Backlog {
    /** A call that has had to wait. */
    private record Waiting(Call<?> call, long deadline) {}

    /** A sweep visits every call, so a long backlog waits this long a call before the next one. */
    private static final long SWEEP_PAUSE_NANOS = 100;

    private final ArrayDeque<Waiting> waiting = new ArrayDeque<>(0);
    /** All are younger than those that wait. */
    private final ArrayDeque<Call<?>> fresh = new ArrayDeque<>(0);

    private long bytes;
    private long nextSweep = Timer.NEVER;

    boolean isEmpty() {
        return waiting.isEmpty() && fresh.isEmpty();
    }

    void add(Call<?> call, SessionSettings limits) {
        if (Caller.isFull(limits, (long) waiting.size() + fresh.size(), bytes)) {
            throw Call.full(limits);
        }
        fresh.add(call);
        bytes += call.heapBytes();
    }

    /** Takes the oldest call that still has time, and leaves it only what remains. */
    @Nullable
    Call<?> take(Loop loop) {
        for (Waiting next; (next = waiting.poll()) != null; ) {
            if (!expire(next, loop)) {
                bytes -= next.call.heapBytes();
                next.call.shorten(Duration.ofNanos(next.deadline - loop.now()));
                return next.call;
            }
        }
        Call<?> call = fresh.poll();
        bytes -= call == null ? 0 : call.heapBytes();
        return call;
    }

    /** Ends the calls that are overdue, and returns when to sweep again. */
    long sweep(Loop loop) {
        if (waiting.isEmpty()) {
            nextSweep = Timer.NEVER;
        } else if (nextSweep <= loop.now()) {
            waiting.removeIf(each -> expire(each, loop));
            long soonest = waiting.stream().mapToLong(Waiting::deadline).min().orElse(Timer.NEVER);
            nextSweep = Math.max(soonest, loop.after(waiting.size() * SWEEP_PAUSE_NANOS));
        }
        for (Call<?> call; (call = fresh.poll()) != null; ) {
            long deadline = loop.after(TimeUnit.NANOSECONDS.convert(call.timeout()));
            waiting.add(new Waiting(call, deadline));
            nextSweep = Math.min(nextSweep, deadline);
        }
        return nextSweep;
    }

    void failAll(Loop loop, OperationException cause) {
        for (Call<?> call; (call = take(loop)) != null; ) {
            abandon(call, loop, cause);
        }
    }

    private boolean expire(Waiting each, Loop loop) {
        boolean overdue = each.deadline <= loop.now();
        if (overdue) {
            bytes -= each.call.heapBytes();
            abandon(
                    each.call,
                    loop,
                    OperationException.refused(Cause.TIMED_OUT, "the deadline passed before a session was open"));
        }
        return overdue;
    }

    private static void abandon(Call<?> call, Loop loop, OperationException cause) {
        loop.add(Counter.OPERATIONS_NOT_EXECUTED, 1);
        call.abandon(loop, cause);
    }
}
