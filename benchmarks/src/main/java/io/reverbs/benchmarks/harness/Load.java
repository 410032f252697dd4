package io.reverbs.benchmarks.harness;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The client side's link to the measurement. Any thread may use it. */
public final class Load {
    enum Phase {
        WARMING,
        MEASURING,
        DRAINING
    }

    final List<Window> windows = new CopyOnWriteArrayList<>();
    final Map<String, Double> figures = new ConcurrentSkipListMap<>();
    /** Completes exceptionally with the first failure, or normally when the run is over. */
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private final Trial trial;
    private final @Nullable Schedule schedule;
    private volatile Phase phase = Phase.WARMING;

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

    /** Adds a field to the result. */
    public void report(String key, double value) {
        figures.put(key, value);
    }

    /** Fails the run, unless it is over already. */
    public void fail(Throwable cause) {
        outcome.completeExceptionally(cause);
    }

    Phase phase() {
        return phase;
    }

    void enter(Phase next) {
        phase = next;
    }

    long completed() {
        return windows.stream().mapToLong(Window::completed).sum();
    }
}
