package io.reverbs.benchmarks.harness;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The client side's link to the measurement. Any thread may use it. */
public final class Load {
    final List<Window> windows = new CopyOnWriteArrayList<>();
    final Map<String, DoubleSupplier> figures = new ConcurrentSkipListMap<>();
    /** Completes exceptionally with the first failure, or normally when the run is over. */
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private final Trial trial;
    private final @Nullable Schedule schedule;
    private final AtomicInteger lap = new AtomicInteger();
    private volatile boolean stopped;

    Load(Trial trial) {
        this.trial = trial;
        this.schedule = trial.offeredRate() == 0 ? null : new Schedule(System.nanoTime(), 1e9 / trial.offeredRate());
    }

    /** Adds a session. Call it before {@link Subject#connect} returns. */
    public Window open() {
        var window = new Window(this, trial, schedule);
        windows.add(window);
        return window;
    }

    /** Under a paced workload, calls {@code wake} from another thread at each send time. A spinning loop needs none. */
    public void onSchedule(Runnable wake) {
        Schedule times = schedule;
        if (times != null) {
            Thread.ofPlatform()
                    .name("pacer")
                    .daemon()
                    .uncaughtExceptionHandler((_, cause) -> fail(cause))
                    .start(() -> {
                        while (!outcome.isDone()) {
                            times.await(times.nextTick());
                            wake.run();
                        }
                    });
        }
    }

    /** Adds a field to the result, which is read when the measurement ends. */
    public void report(String key, DoubleSupplier value) {
        figures.put(key, value);
    }

    /** Fails the run, unless it is over already. */
    public void fail(Throwable cause) {
        outcome.completeExceptionally(cause);
    }

    public boolean hasFailed() {
        return outcome.isCompletedExceptionally();
    }

    /** Makes every window forget the latencies so far. */
    void beginLap() {
        lap.incrementAndGet();
    }

    int lap() {
        return lap.get();
    }

    /** Lets no more operations begin. */
    void stop() {
        stopped = true;
    }

    boolean stopped() {
        return stopped;
    }

    /** Wide enough for any run, so that recording never allocates. */
    static Histogram histogram() {
        return new Histogram(TimeUnit.DAYS.toNanos(1), 3);
    }

    long completed() {
        return windows.stream().mapToLong(Window::completed).sum();
    }
}
