package io.reverbs.actors.internal.loop;

import io.reverbs.actors.internal.Environment;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.VerbsException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A loop on a thread of its own. It spins briefly after users' traffic, and otherwise sleeps in the provider. */
public final class ThreadLoop extends Loop {
    private static final long LONGEST_SLEEP_NANOS = Duration.ofMinutes(1).toNanos();

    /** Short, since the stream's actor gets no message meanwhile, not even the one that stops it. */
    private static final long NAP_NANOS = Duration.ofMillis(20).toNanos();

    private static final long YIELD_AFTER_NANOS = 3_000;
    /** Longer than a dispatcher takes over a batch, and shorter than a time slice. */
    private static final long CROWDED_NANOS = 500_000;

    private static final long LONGEST_CROWDED_NANOS = 20_000_000;
    private static final long AFTER_FAILURE_NANOS = Duration.ofMillis(1).toNanos();

    private final Environment environment;
    private final long origin;
    private final Thread thread;
    private final AtomicBoolean sleeping = new AtomicBoolean();
    private volatile boolean stopping;
    private volatile boolean stopped;
    /** Only ever compared with the current thread, which sees its own writes. */
    private @Nullable Thread owner;

    private ThreadLoop(Environment environment, String name, Duration spin, long origin) {
        // With one CPU, a spinning loop would keep from running the very work that it waits for.
        super(environment, Runtime.getRuntime().availableProcessors() > 1 ? spin.toNanos() : 0);
        this.environment = environment;
        this.origin = origin;
        this.thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
    }

    /** Starts a loop whose time counts from the {@link System#nanoTime} of {@code origin}. */
    public static Loop start(Environment environment, String name, Duration spin, long origin) {
        ThreadLoop loop = new ThreadLoop(environment, name, spin, origin);
        loop.thread.start();
        return loop;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean isCurrentThread() {
        return Thread.currentThread() == owner;
    }

    @Override
    public void stop() {
        execute(() -> stopping = true);
    }

    @Override
    protected long clock() {
        return System.nanoTime() - origin;
    }

    /**
     * What the loop waits for may need this very core, so after a moment it offers the core at each poll. If someone
     * then keeps it, the machine is crowded: a sleeper is woken sooner than a spinner gets its core back.
     */
    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    protected void relax(long idleNanos) {
        if (idleNanos < YIELD_AFTER_NANOS) {
            Thread.onSpinWait();
            return;
        }
        long before = now();
        Thread.yield();
        onAwake();
        if (now() - before > CROWDED_NANOS) {
            stopSpinningUntil(now() + Math.min(2 * (now() - before), LONGEST_CROWDED_NANOS));
        }
    }

    @Override
    protected boolean mayNap() {
        return idleNanos() < NAP_NANOS;
    }

    @Override
    protected void nap() {
        sleep(NAP_NANOS);
    }

    @Override
    protected void wake() {
        if (stopped) {
            environment.runCallback(this::runStragglers);
        } else if (sleeping.get() && sleeping.compareAndSet(true, false)) {
            CompletionChannel channel = channel();
            if (channel == null) {
                LockSupport.unpark(thread);
            } else {
                channel.wakeUp();
            }
        }
    }

    private void run() {
        owner = thread;
        onAwake();
        while (!stopping) {
            if (turn()) {
                continue;
            }
            if (isSpinning()) {
                relax(idleNanos());
            } else if (mayNowSleep()) {
                sleep(LONGEST_SLEEP_NANOS);
            }
        }
        owner = null;
        stopped = true;
        runStragglers();
    }

    private void sleep(long longest) {
        sleeping.set(true);
        long nanos = Math.min(nextTimer() - now(), longest);
        CompletionChannel channel = channel();
        if (!hasTasks() && nanos > 0) {
            Thread.interrupted(); // A handler may have set the flag, and no wait would last.
            if (channel == null) {
                LockSupport.parkNanos(nanos);
            } else {
                await(channel, nanos);
            }
        }
        sleeping.set(false);
        onAwake();
    }

    private static void await(CompletionChannel channel, long nanos) {
        try {
            channel.await(nanos);
        } catch (VerbsException deviceIsGoing) {
            // The poll or the device's event will say so. Until then, do not spin.
            LockSupport.parkNanos(Math.min(nanos, AFTER_FAILURE_NANOS));
        }
    }

    private synchronized void runStragglers() {
        owner = Thread.currentThread();
        while (runTasks()) {
            handOverCallbacks();
        }
        owner = null;
    }
}
