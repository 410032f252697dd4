package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Benchmark;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The C programs of perftest, as two local processes on the first RDMA device. They check no payloads. */
public final class Perftest implements Benchmark {
    private static final int LATENCY_ITERATIONS = 5000;
    private static final int SETUP_SECONDS = 60;
    private static final Pattern FIGURES = Pattern.compile("(?m)^ *\\d+([ \\t]+[\\d.]+){4,}");
    private static final Pattern BLANKS = Pattern.compile("\\s+");

    private final String verb;

    /** Takes {@code send}, {@code write} or {@code read}. */
    public Perftest(String verb) {
        this.verb = verb;
    }

    @Override
    public boolean supports(Trial trial) {
        Workload workload = trial.workload();
        List<Workload> offered =
                verb.equals("send") ? List.of(Workload.LATENCY, Workload.RATE) : List.of(Workload.BULK);
        return offered.contains(workload) && trial.sessions() == 1;
    }

    @Override
    public boolean available() {
        return Files.exists(Path.of("/dev/infiniband/uverbs0"));
    }

    @Override
    public Result run(Trial trial) throws IOException, InterruptedException {
        List<String> command = command(trial);
        Process server = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            command.add(Subject.LOOPBACK);
            String output;
            do { // The server gives no sign when it listens.
                output = outputOf(command);
            } while (output.contains("Couldn't connect to") && server.isAlive());
            return parse(trial, output);
        } finally {
            server.destroy();
            server.waitFor();
        }
    }

    private List<String> command(Trial trial) throws IOException {
        boolean latency = trial.workload().equals(Workload.LATENCY);
        long seconds = (long) Math.ceil(trial.timing().duration());
        List<String> command = new ArrayList<>(List.of(
                "timeout",
                Long.toString(seconds + SETUP_SECONDS),
                "ib_" + verb + (latency ? "_lat" : "_bw"),
                "--CPU-freq",
                "--port=" + freePort(),
                "--size=" + trial.size()));
        // The bandwidth programs leave a margin unmeasured at each end of their duration.
        command.addAll(
                latency
                        ? List.of("--iters=" + LATENCY_ITERATIONS)
                        : List.of("--tx-depth=" + trial.depth(), "--margin=1", "--duration=" + (seconds + 2)));
        if (latency && Runtime.getRuntime().availableProcessors() == 1) {
            command.add("--events"); // Two pollers on one processor would time the scheduler.
        }
        return command;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static String outputOf(List<String> command) throws IOException {
        Process client = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (var output = client.getInputStream()) {
            return new String(output.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    static Result parse(Trial trial, String output) {
        var row = FIGURES.matcher(output);
        if (!row.find()) {
            throw new RunFailure("perftest printed no figures:\n" + output);
        }
        double[] columns = BLANKS.splitAsStream(row.group().strip())
                .mapToDouble(Double::parseDouble)
                .toArray();
        Map<String, Double> figures = new LinkedHashMap<>();
        double operations;
        if (trial.workload().equals(Workload.LATENCY)) {
            // Bytes, iterations, then in µs for half a round trip: least, most, median, mean, deviation, p99.
            figures.put(Figure.P50.key(), 2 * columns[4]);
            figures.put(Figure.P99.key(), 2 * columns[7]);
            operations = 1e6 / (2 * columns[5]);
        } else {
            // Bytes, iterations, peak and mean bandwidth, millions of messages a second.
            operations = 1e6 * columns[4];
        }
        figures.put(Figure.OPERATIONS.key(), operations);
        figures.put(Figure.BANDWIDTH.key(), operations * trial.size() / 1e6);
        return new Result(trial, figures);
    }
}
