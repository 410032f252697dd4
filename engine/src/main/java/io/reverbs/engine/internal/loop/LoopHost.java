package io.reverbs.engine.internal.loop;

import io.reverbs.engine.Counter;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** A loop as the protocol sees it. {@link #execute}, {@link #callBack} and {@link #count(Counter)} suit any thread. */
public abstract class LoopHost implements Executor {
    private final Timers timers = new Timers();
    private final long[] counters = new long[Counter.values().length];
    private long now;
    private boolean busy;

    /** Nanoseconds since the engine started, as of the start of this turn. */
    public final long now() {
        return now;
    }

    /** The time after {@code nanos} more, or {@link Timer#NEVER} if that is too far to count. */
    public final long after(long nanos) {
        return nanos >= Timer.NEVER - now ? Timer.NEVER : now + nanos;
    }

    public final Timer timer(Runnable action) {
        return new Timer(timers, action);
    }

    public final void add(Counter counter, long amount) {
        counters[counter.ordinal()] += amount;
    }

    /** Read from another thread, it may lag. */
    public final long count(Counter counter) {
        return counters[counter.ordinal()];
    }

    /** Says that users' traffic is flowing, so that more is worth spinning for. Heartbeats are not. */
    public final void markBusy() {
        busy = true;
    }

    /** Unguessable in production. */
    public abstract RandomGenerator random();

    public abstract boolean isCurrentThread();

    /** Runs {@code work}, which may block, on another thread; then one of the two outcomes on the loop. */
    public abstract <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed);

    /** Runs users' code away from the loop. */
    public abstract void callBack(Runnable callback);

    protected final void setNow(long time) {
        now = time;
    }

    protected final Timers timers() {
        return timers;
    }

    protected final boolean takeBusy() {
        boolean was = busy;
        busy = false;
        return was;
    }
}
