package io.reverbs.benchmarks;

import io.reverbs.benchmarks.harness.Trial;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.ExitCode;

/** Ends a process whose run hangs where no deadline of the run's own applies, and shows where. */
final class Watchdog {
    private static final double START_AND_STOP_SECONDS = 120;

    private Watchdog() {}

    /** Its child processes end when their standard input does. */
    static void start(Trial.Timing timing) {
        long seconds =
                (long) (START_AND_STOP_SECONDS + 8 * timing.warmup() + timing.duration() + 2 * timing.patience());
        CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS).execute(() -> {
            System.err.println("reverbs bench: the run has not ended after " + seconds + " s. Its threads:");
            Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false))
                    .forEach(System.err::print);
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        });
    }
}
