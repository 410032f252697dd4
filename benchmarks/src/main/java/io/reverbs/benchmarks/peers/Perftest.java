package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The programs of perftest for one verb. */
public final class Perftest extends VerbsTool {
    private static final Pattern ROW = Pattern.compile("(?m)^ *\\d+([ \\t]+[\\d.]+){4,}");
    private static final Pattern BLANKS = Pattern.compile("\\s+");

    private final String verb;

    /** Takes {@code send}, {@code write} or {@code read}. */
    public Perftest(String verb) {
        this.verb = verb;
    }

    @Override
    public boolean supports(Trial trial) {
        // Two pollers on one processor time only the scheduler, and ib_send_lat's event mode stalls on Soft-RoCE.
        boolean offered = isLatency(trial)
                ? verb.equals("send") && Runtime.getRuntime().availableProcessors() > 1
                : trial.workload().name().equals(verb.equals("send") ? Workload.RATE.name() : verb);
        return offered && trial.sessions() == 1;
    }

    @Override
    List<String> command(Trial trial) {
        if (isLatency(trial)) {
            return List.of("ib_send_lat", "--CPU-freq", "--iters=" + LATENCY_ITERATIONS);
        }
        long withMargins = (long) Math.ceil(trial.timing().duration()) + 2;
        return List.of(
                "ib_" + verb + "_bw",
                "--CPU-freq",
                "--tx-depth=" + trial.depth(),
                "--margin=1",
                "--duration=" + withMargins);
    }

    @Override
    Pattern summary() {
        return ROW;
    }

    @Override
    Map<String, Double> figures(Trial trial, String row) {
        double[] columns =
                BLANKS.splitAsStream(row).mapToDouble(Double::parseDouble).toArray();
        if (isLatency(trial)) {
            // Bytes, iterations, then in µs for half a round trip: least, most, median, mean, deviation, p99.
            return Map.of(
                    Figure.P50.key(), 2 * columns[4],
                    Figure.P99.key(), 2 * columns[7],
                    Figure.OPERATIONS.key(), 1e6 / (2 * columns[5]));
        }
        // Bytes, iterations, peak and mean bandwidth, millions of messages a second.
        return Map.of(Figure.OPERATIONS.key(), 1e6 * columns[4]);
    }

    private static boolean isLatency(Trial trial) {
        return trial.workload().equals(Workload.LATENCY);
    }
}
