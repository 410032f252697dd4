package io.reverbs.actors.internal.loop;

import io.reverbs.actors.internal.Environment;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.verbs.CompletionChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jctools.queues.MpscUnboundedArrayQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a loop does in a turn. A subclass decides who takes the turns and how it waits: a thread, or a simulation. */
public abstract class Loop extends LoopHost {
    /** A completion queue that the loop looks after. */
    public interface Poller {
        /** Returns whether anything came. */
        boolean poll();

        void arm();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    /** So that a flood of tasks or timers still lets the queues be polled. */
    private static final int TASKS_PER_TURN = 512;

    private static final long RECENT_NANOS = Duration.ofMinutes(1).toNanos();
    private final Environment environment;
    private final long spinNanos;
    private final Queue<Runnable> tasks = new MpscUnboundedArrayQueue<>(256);
    private final List<Poller> pollers = new ArrayList<>();
    private List<Runnable> callbacks = new ArrayList<>();
    private BooleanSupplier transmitter = () -> false;
    private volatile @Nullable CompletionChannel channel;
    private long busyAt = Long.MIN_VALUE / 2;
    private long noSpinUntil;
    private long lastServed;
    private long longestTurn;
    private long longestRecentTurn;
    private long recentUntil;
    private volatile BiConsumer<String, Throwable> failures = LOG::error;

    protected Loop(Environment environment, long spinNanos) {
        this.environment = environment;
        this.spinNanos = spinNanos;
    }

    /** Nanoseconds from a start that all the engine's loops share. */
    protected abstract long clock();

    /** There is a new task: take a turn soon. Called on any thread. */
    protected abstract void wake();

    /** Timers and polling end. Tasks, which may still trickle in, must go on being run, one at a time. */
    public abstract void stop();

    @Override
    public final void execute(Runnable task) {
        tasks.add(task);
        wake();
    }

    @Override
    public final RandomGenerator random() {
        return environment.random();
    }

    @Override
    public final <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        runOn(environment::runBlocking, work, done, failed);
    }

    /** As {@link #offload}, for a step in the life of a queue pair. */
    public final <T> void transition(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        runOn(step -> environment.runTransition(this, step), work, done, failed);
    }

    private <T> void runOn(Executor executor, Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        executor.execute(() -> {
            try {
                T result = work.get();
                execute(() -> done.accept(result));
            } catch (RuntimeException failure) {
                execute(() -> failed.accept(failure));
            } catch (Error error) {
                execute(() -> failed.accept(new IllegalStateException(error)));
            }
        });
    }

    /** The callbacks of one turn leave as one task, so that a batch of completions wakes one thread. */
    @Override
    public final void callBack(Runnable callback) {
        if (isCurrentThread()) {
            callbacks.add(callback);
        } else {
            environment.runCallback(callback);
        }
    }

    /** Read from another thread, it may lag. */
    public final long longestTurnNanos() {
        return longestTurn;
    }

    /** As {@link #longestTurnNanos}, but forgotten after a minute. */
    public final long longestRecentTurnNanos() {
        return longestRecentTurn;
    }

    /** Where the failures of tasks and turns go, which must not block. */
    public final void reportTo(BiConsumer<String, Throwable> log) {
        failures = log;
    }

    /** From now on the loop sleeps in {@code opened}, and calls {@code transmit} to post what each turn has caused. */
    public final void attach(CompletionChannel opened, BooleanSupplier transmit) {
        channel = opened;
        transmitter = transmit;
    }

    public final void detach() {
        channel = null;
        transmitter = () -> false;
        pollers.clear();
    }

    public final void add(Poller poller) {
        pollers.add(poller);
    }

    public final void remove(Poller poller) {
        pollers.remove(poller);
    }

    /**
     * Lets a stream wait for its next batch without going back through its mailbox: takes turns, as long as they hold
     * nothing but polling, until {@code fetch} succeeds. Returns false as soon as the loop has anything else to do.
     */
    final boolean waitFor(BooleanSupplier fetch, Runnable arm) {
        while (true) {
            tick();
            boolean transmitted = transmitter.getAsBoolean();
            handOverCallbacks();
            if (!tasks.isEmpty() || timers().next() <= now() || pollers.size() > 1) {
                return false;
            }
            if (fetch.getAsBoolean()) {
                return true;
            }
            boolean spinning = isSpinning();
            if (!spinning && !mayNap()) {
                return false;
            }
            if (transmitted) {
                continue;
            }
            if (spinning) {
                relax(idleNanos());
            } else {
                arm.run();
                if (fetch.getAsBoolean()) {
                    return true;
                }
                nap();
            }
        }
    }

    /** One pass over all that there is to do. Returns whether there was anything. */
    protected final boolean turn() {
        tick();
        boolean worked = runTasks();
        try {
            for (int i = 0; i < TASKS_PER_TURN && timers().fireNext(now()); i++) {
                worked = true;
            }
            worked |= transmitter.getAsBoolean();
            worked |= poll();
        } catch (RuntimeException | Error failure) {
            failures.accept("A loop's turn failed", failure);
            worked = true;
        }
        handOverCallbacks();
        return worked;
    }

    protected final boolean runTasks() {
        int ran = 0;
        for (Runnable task; ran < TASKS_PER_TURN && (task = tasks.poll()) != null; ran++) {
            run(task);
        }
        return ran > 0;
    }

    protected final boolean hasTasks() {
        return !tasks.isEmpty();
    }

    protected final boolean isSpinning() {
        CompletionChannel open = channel;
        long served = open == null ? lastServed : open.served();
        if (takeBusy() || served != lastServed) {
            lastServed = served;
            busyAt = now();
        }
        return now() - busyAt < spinNanos && now() >= noSpinUntil;
    }

    /** Between two polls that found nothing, so long after the last traffic. */
    protected void relax(long idleNanos) {}

    /** Whether a stream that waits for a batch may keep the thread while that sleeps. */
    protected boolean mayNap() {
        return false;
    }

    /** A short sleep, with the queue armed. */
    protected void nap() {}

    protected final long idleNanos() {
        return now() - busyAt;
    }

    protected final void stopSpinningUntil(long time) {
        noSpinUntil = time;
    }

    /** Arms the queues. A completion that came just before wakes nobody, so one more turn must find nothing. */
    protected final boolean mayNowSleep() {
        pollers.forEach(Poller::arm);
        return !turn();
    }

    protected final long nextTimer() {
        return timers().next();
    }

    protected final @Nullable CompletionChannel channel() {
        return channel;
    }

    /** Time spent asleep is no part of a turn. */
    protected final void onAwake() {
        setNow(clock());
    }

    protected final void handOverCallbacks() {
        if (!callbacks.isEmpty()) {
            List<Runnable> batch = callbacks;
            callbacks = new ArrayList<>();
            environment.runCallback(() -> batch.forEach(this::run));
        }
    }

    private void tick() {
        long time = clock();
        long turn = time - now();
        if (turn > longestRecentTurn || time > recentUntil) {
            longestRecentTurn = turn;
            recentUntil = time + RECENT_NANOS;
            longestTurn = Math.max(longestTurn, turn);
        }
        setNow(time);
    }

    private boolean poll() {
        boolean any = false;
        for (int i = 0; i < pollers.size(); i++) {
            any |= pollers.get(i).poll();
        }
        return any;
    }

    private void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            failures.accept("A task of a loop failed", failure);
        }
    }
}
