package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs of perftest for one verb. */
public final class Perftest extends VerbsTool {
    private static final Pattern ROW = Pattern.compile("(?m)^ *\\d+([ \\t]+[\\d.]+){4,}");
    private static final Pattern BLANKS = Pattern.compile("\\s+");
    private static final int BYTES_WITH_EVENTS = 400 << 20;

    private final String verb;

    /** Takes {@code send}, {@code write} or {@code read}. */
    public Perftest(String verb) {
        this.verb = verb;
    }

    @Override
    public boolean supports(Trial trial) {
        // Two pollers on one processor time only the scheduler, and ib_send_lat's event mode stalls on Soft-RoCE.
        boolean offered = isLatency(trial)
                ? verb.equals("send") && !hasOneProcessor()
                : trial.workload().name().equals(verb.equals("send") ? Workload.RATE.name() : verb);
        return offered && trial.sessions() == 1;
    }

    @Override
    List<String> command(Trial trial) {
        if (isLatency(trial)) {
            return List.of("ib_send_lat", "--CPU-freq", "--iters=" + LATENCY_ITERATIONS);
        }
        long withMargins = (long) Math.ceil(trial.timing().duration()) + 2;
        // On one processor a poller only keeps the device from running. Events need a count, and writes have none.
        List<String> manner = hasOneProcessor() && !verb.equals("write")
                ? List.of("--events", "--iters=" + Math.clamp(BYTES_WITH_EVENTS / trial.size(), 1000, 100_000))
                : List.of("--margin=1", "--duration=" + withMargins);
        return Stream.concat(
                        Stream.of("ib_" + verb + "_bw", "--CPU-freq", "--tx-depth=" + trial.depth()), manner.stream())
                .toList();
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

    private static boolean hasOneProcessor() {
        return Runtime.getRuntime().availableProcessors() == 1;
    }

    private static boolean isLatency(Trial trial) {
        return trial.workload().equals(Workload.LATENCY);
    }
}
