package io.reverbs.benchmarks.harness;

import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;

/** Takes a subject through one run: first reply, warm-up, measurement, last reply. Its thread mostly sleeps. */
final class Measurement {
    private static final int WARMUP_STEPS = 10;
    private static final int LAPS_PER_STEP = 10;
    private static final long QUIET_COMPILE_MILLIS = 30;

    private final Trial trial;
    private final Load load;
    private final ServerProcess server;

    private record Reading(Usage usage, long operations, long nanos) {}

    private Measurement(Trial trial, Load load, ServerProcess server) {
        this.trial = trial;
        this.load = load;
        this.server = server;
    }

    static Result take(Subject subject, Trial trial) throws Exception {
        var load = new Load(trial);
        try (var server = new ServerProcess(subject, trial, load::fail);
                Closeable _ = subject.connect(trial, server.address(), load)) {
            try {
                return new Measurement(trial, load, server).measure();
            } catch (RuntimeException failure) {
                load.fail(failure);
                throw failure;
            } finally {
                load.stop();
                load.outcome.complete(true);
            }
        }
    }

    private Result measure() throws IOException, InterruptedException {
        for (Window window : load.windows) {
            await(window.answered, "the first reply");
        }
        warmUp();
        Reading start = read();
        load.beginLap();
        pass(trial.timing().duration());
        Reading end = read();
        load.stop();
        Histogram latencies = Load.histogram();
        for (Window window : load.windows) {
            latencies.add(await(window.drained, "the last reply"));
        }
        Map<String, Double> figures = figures(start, end, latencies);
        figures.putAll(server.status().figures());
        load.figures.forEach((key, value) -> figures.put(key, value.getAsDouble()));
        pass(0);
        return new Result(trial, figures);
    }

    /** Begins many laps, or the JIT would take the first for a surprise and recompile during the measurement. */
    private void warmUp() throws IOException, InterruptedException {
        long compiled = read().usage().compileMillis();
        // A compilation counts only when it ends, and on a machine that needs a long warm-up it takes many seconds.
        double step = Math.max(1, trial.timing().warmup() / WARMUP_STEPS);
        for (double left = trial.timing().warmup(); left > 0; left -= step) {
            for (int lap = 0; lap < LAPS_PER_STEP; lap++) {
                load.beginLap();
                pass(Math.min(left, step) / LAPS_PER_STEP);
            }
            long before = compiled;
            compiled = read().usage().compileMillis();
            if (compiled - before < QUIET_COMPILE_MILLIS * step) {
                return;
            }
        }
    }

    private Map<String, Double> figures(Reading start, Reading end, Histogram latencies) {
        double operations = (double) (end.operations() - start.operations());
        if (operations == 0 || latencies.getTotalCount() == 0) {
            throw new RunFailure("too few operations completed to measure; give the run a longer duration");
        }
        double nanos = (double) (end.nanos() - start.nanos());
        long cpuNanos = end.usage().cpuNanos() - start.usage().cpuNanos();
        long allocated = end.usage().allocatedBytes() - start.usage().allocatedBytes();
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put(Figure.P50.key(), latencies.getValueAtPercentile(50) / 1e3);
        figures.put(Figure.P99.key(), latencies.getValueAtPercentile(99) / 1e3);
        figures.put(Figure.OPERATIONS.key(), operations * 1e9 / nanos);
        figures.put(Figure.BANDWIDTH.key(), operations * trial.size() * 1e3 / nanos);
        figures.put(Figure.CORES.key(), cpuNanos / nanos);
        figures.put(Figure.CPU.key(), cpuNanos / operations);
        figures.put(Figure.ALLOCATION.key(), allocated / operations);
        return figures;
    }

    private Reading read() throws IOException, InterruptedException {
        return new Reading(server.status().usage().plus(Usage.ofThisProcess()), load.completed(), System.nanoTime());
    }

    private <T> T await(CompletableFuture<T> event, String what) throws InterruptedException {
        double patience = trial.timing().patience();
        if (!happens(CompletableFuture.anyOf(load.outcome, event), patience)) {
            throw new RunFailure(what + " did not come within " + patience + " s: a message was lost");
        }
        return event.join();
    }

    /** Lets time pass, unless the run fails first. */
    private void pass(double seconds) throws InterruptedException {
        happens(load.outcome, seconds);
    }

    private static boolean happens(CompletableFuture<?> event, double seconds) throws InterruptedException {
        try {
            event.get((long) (seconds * 1e9), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException _) {
            return false;
        } catch (ExecutionException e) {
            throw new RunFailure(e.getCause() == null ? e : e.getCause());
        }
    }
}
