package io.reverbs.benchmarks.reverbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.sun.management.OperatingSystemMXBean;
import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.slf4j.LoggerFactory;

/** A process of a {@link Scale} run. It answers each command on standard input, and ends when that input does. */
final class ScaleMain {
    /** Sets our lines apart from whatever the JVM's own flags print. */
    static final String MARK = "scale-answer ";

    private static final Acceptor ECHO = Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes));

    private final Engine engine;
    private final Trial trial;
    private final ByteString request;
    private final Map<String, CompletableFuture<Done>> rebuilds = new ConcurrentHashMap<>();

    private ScaleMain(Engine engine, Trial trial) {
        this.engine = engine;
        this.trial = trial;
        this.request = ByteString.fromArrayUnsafe(new byte[trial.size()]);
        engine.bind(ReverbsSubject.SERVICE, ECHO);
        engine.watch(event -> {
            if (event instanceof SessionEvent.Rebuilt) {
                Optional.ofNullable(rebuilds.remove(event.session().id())).ifPresent(it -> it.complete(Done.done()));
            }
        });
    }

    /** Takes the subject's class name, and the trial as JSON. */
    public static void main(String[] arguments) {
        try {
            Trial trial = new Gson().fromJson(arguments[1], Trial.class);
            ReverbsSubject subject = Class.forName(arguments[0])
                    .asSubclass(ReverbsSubject.class)
                    .getConstructor()
                    .newInstance();
            ScaleMain main = new ScaleMain(subject.start(ReverbsSubject.startSystem(), trial), trial);
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line; (line = commands.readLine()) != null; ) {
                System.out.println(MARK + main.obey(line.split(" ", -1)));
            }
            System.exit(0);
        } catch (Throwable cause) {
            LoggerFactory.getLogger(ScaleMain.class).error("A process of the run failed", cause);
            System.exit(1);
        }
    }

    private Object obey(String[] command) throws Exception {
        return switch (command[0]) {
            case "address" -> engine.address();
            case "open" ->
                time(Collections.nCopies(Integer.parseInt(command[2]), EngineAddress.parse(command[1])), this::open);
            case "break" -> time(engine.sessions(), this::breakAndUse);
            case "close" -> time(engine.sessions(), Session::close);
            case "count" -> engine.sessions().size();
            case "cpu" ->
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime() / 1e9;
            case "compiled" -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            case "heap" -> liveHeap();
            case "native" -> residentBeyondTheRuntime();
            default -> throw new IllegalArgumentException("No such command: " + command[0]);
        };
    }

    private CompletionStage<?> open(EngineAddress server) {
        return engine.connect(server, ReverbsSubject.SERVICE, ECHO).thenCompose(this::use);
    }

    private CompletionStage<?> breakAndUse(Session session) {
        CompletableFuture<Done> rebuilt = new CompletableFuture<>();
        rebuilds.put(session.info().id(), rebuilt);
        session.breakLane(0);
        return rebuilt.thenCompose(_ -> use(session));
    }

    private CompletionStage<?> use(Session session) {
        return session.request(request).thenAccept(reply -> {
            if (!reply.equals(request)) {
                throw new RunFailure("a reply was corrupted");
            }
        });
    }

    /** Starts the work for all at once, and returns the seconds until the last is done. */
    private <T> double time(List<T> all, Function<T, CompletionStage<?>> work) throws Exception {
        long start = System.nanoTime();
        CompletableFuture.allOf(all.stream()
                        .map(each -> work.apply(each).toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .get((long) (trial.timing().patience() * 1000), TimeUnit.MILLISECONDS);
        return (System.nanoTime() - start) / 1e9;
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Resident bytes, less compiled code and classes, once the allocator has given back what is free. */
    private static long residentBeyondTheRuntime() throws IOException, JMException {
        ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "systemTrimNativeHeap",
                        null,
                        null);
        long kibibytes = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("RssAnon:") || line.startsWith("RssShmem:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
        return kibibytes * 1024
                - ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
    }
}
