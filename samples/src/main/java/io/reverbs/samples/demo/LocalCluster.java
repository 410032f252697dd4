package io.reverbs.samples.demo;

import com.typesafe.config.ConfigUtil;
import io.reverbs.samples.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three nodes on loopback, each a JVM, and the scratch folder that holds their files. Nodes count from 1. */
public final class LocalCluster implements AutoCloseable {
    public static final int NODES = 3;

    private static final String PATIENT = "include required(classpath(\"io/reverbs/samples/demo/patient.conf\"))";
    private static final List<String> JVM_FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData");

    private final List<Integer> ports = freePorts();
    private final Path scratch = Files.createTempDirectory("reverbs-demo-");
    private final Map<Integer, Process> processes = new ConcurrentHashMap<>();
    private boolean closed;

    /** @param settings HOCON for every node and client */
    public LocalCluster(String settings) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        String nodes = IntStream.rangeClosed(1, NODES)
                .mapToObj(node -> ConfigUtil.quoteString(address(node)))
                .collect(Collectors.joining(", ", "store.nodes = [", "]"));
        for (int node = 1; node <= NODES; node++) {
            String port = "pekko.remote.artery.canonical.port = " + ports.get(node - 1);
            Files.write(configuration(node), List.of(PATIENT, settings, nodes, port));
        }
    }

    public Path scratch() {
        return scratch;
    }

    public String address(int node) {
        return "127.0.0.1:" + ports.get(node - 1);
    }

    public Path configuration(int node) {
        return scratch.resolve("node" + node + ".conf");
    }

    public Path data(int node) {
        return scratch.resolve("node" + node);
    }

    /** Returns at once. See {@link #awaitStart}. */
    public synchronized void start(int node) throws IOException {
        if (closed) {
            throw new IOException("interrupted");
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_FLAGS);
        command.add("-Ddemo.debug=" + Logs.isDebug());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), DemoNode.class.getName()));
        Stream.of(scratch, configuration(node), data(node)).forEach(path -> command.add(path.toString()));
        var errors = Logs.isDebug() ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.DISCARD;
        processes.put(node, new ProcessBuilder(command).redirectError(errors).start());
    }

    /** Returns once the node serves. Call it once for each start. */
    public void awaitStart(int node) throws IOException {
        String said = process(node).inputReader().readLine();
        if (!DemoNode.STARTED.equals(said)) {
            throw new IOException(
                    "node " + node + " did not start: " + Objects.requireNonNullElse(said, "its JVM ended"));
        }
    }

    /** As {@code kill -9}. */
    public void kill(int node) {
        Process process = process(node);
        // Through the handle, which leaves standard input open: its end would tell the node to clean up.
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public synchronized void close() {
        closed = true;
        processes.keySet().forEach(this::kill);
        try {
            Folders.delete(scratch);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Process process(int node) {
        return Objects.requireNonNull(processes.get(node));
    }

    /** Below the range from which kernels pick, so that no other socket takes one before its node binds it. */
    private static List<Integer> freePorts() {
        return new Random()
                .ints(20_000, 30_000)
                .distinct()
                .limit(1000)
                .filter(LocalCluster::isFree)
                .limit(NODES)
                .sorted()
                .boxed()
                .toList();
    }

    private static boolean isFree(int port) {
        try (var _ = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
