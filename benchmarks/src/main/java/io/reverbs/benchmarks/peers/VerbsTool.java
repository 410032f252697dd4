package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Benchmark;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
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
import java.util.Objects;
import java.util.regex.Pattern;

/** A C program that runs as its own server and client on the first RDMA device. It checks no payloads. */
abstract class VerbsTool implements Benchmark {
    static final int LATENCY_ITERATIONS = 5000;

    private static final int SETUP_SECONDS = 60;

    /** The program and its options, but for the port and the size. */
    abstract List<String> command(Trial trial);

    /** Finds the text that holds the figures in the client's output. */
    abstract Pattern summary();

    /** Reads that text. The figures include the operations a second. */
    abstract Map<String, Double> figures(Trial trial, String summary);

    @Override
    public boolean available() {
        return Files.exists(Path.of("/dev/infiniband/uverbs0"));
    }

    @Override
    public Result run(Trial trial) throws IOException, InterruptedException {
        String output = runPair(trial);
        var summary = summary().matcher(output);
        if (!summary.find()) {
            throw new RunFailure(command(trial).getFirst() + " printed no figures:\n" + output);
        }
        Map<String, Double> figures =
                new LinkedHashMap<>(figures(trial, summary.group().strip()));
        double operations = Objects.requireNonNull(figures.get(Figure.OPERATIONS.key()));
        figures.put(Figure.BANDWIDTH.key(), operations * trial.size() / 1e6);
        return new Result(trial, figures);
    }

    private String runPair(Trial trial) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of("timeout", Double.toString(trial.timing().duration() + SETUP_SECONDS)));
        command.addAll(command(trial));
        command.addAll(List.of("--port=" + freePort(), "--size=" + trial.size()));
        Process server = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            command.add(Subject.LOOPBACK);
            String output;
            do { // The server gives no sign when it listens.
                output = outputOf(command);
            } while (output.contains("Couldn't connect to") && server.isAlive());
            return output;
        } finally {
            server.destroy();
            server.waitFor();
        }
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
}
