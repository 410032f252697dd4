package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static java.util.concurrent.CompletableFuture.completedStage;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.actors.metrics.EngineMetrics;
import io.reverbs.engine.Counter;
import io.reverbs.engine.SessionEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs, meters and flight events of engines on real threads. */
class OperationsTest {
    private static final Node NODE = new Node();
    private static final ByteString PING = ByteString.fromString("ping");

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.reverbs.Engine");
    private final CompletableFuture<Void> unblock = new CompletableFuture<>();
    private final Engine engine = NODE.engine("provider = soft");
    private final Session session = connect();

    @AfterEach
    void stopEngines() {
        unblock.complete(null);
        logger.detachAndStopAllAppenders();
        NODE.stopEngines();
    }

    @AfterAll
    static void stopNode() {
        NODE.close();
    }

    @Test
    void aLineAboutATransferCarriesItsIdsInTheMdcAndTheNextDoesNot() {
        List<Map<String, String>> contexts = new CopyOnWriteArrayList<>();
        append(
                event -> contexts.add(event.getMDCPropertyMap()),
                engine.address().name() + ": ");
        var log = ((EngineHandle) engine).context().log;

        log.aboutTransfer("t1", session.info(), Level.WARN, "failed", null);
        log.warn("Something else", null);
        await(engine.stop());

        String peer = session.info().peer().toString();
        assertThat(contexts)
                .containsSequence(
                        Map.of("transfer", "t1", "session", session.info().id(), "peer", peer), Map.of());
    }

    @Test
    void aStuckAppenderAndAStuckSinkHoldUpNeitherARebuildNorTheStop() {
        CompletableFuture<Void> appenderStuck = new CompletableFuture<>();
        CompletableFuture<Void> sinkStuck = new CompletableFuture<>();
        append(_ -> stick(appenderStuck), "broke");
        engine.logTo(Level.WARN, _ -> stick(sinkStuck));

        rebuild();
        await(appenderStuck);
        await(sinkStuck);
        rebuild();

        assertThat(await(session.request(PING))).isEqualTo(PING);
        await(engine.stop());
    }

    @Test
    void aSinkHearsOfARebuildAndOfTheStop() {
        List<LogEntry> alerts = new CopyOnWriteArrayList<>();
        Registration sink = engine.logTo(Level.INFO, alerts::add);

        rebuild();
        await(engine.stop());
        sink.close();

        assertThat(alerts.getFirst().session()).contains(session.info());
        assertThat(alerts.getFirst().message()).contains("lane 0 broke");
        assertThat(alerts.getLast().message()).isEqualTo("Stopped");
    }

    @Test
    void metersFollowTheSnapshotAndLeaveWithTheEngine() {
        MeterRegistry registry = new SimpleMeterRegistry();
        CompletableFuture<Void> removed = new CompletableFuture<>();
        registry.config().onMeterRemoved(_ -> {
            if (registry.getMeters().isEmpty()) {
                removed.complete(null);
            }
        });
        await(session.request(PING));
        rebuild();

        EngineStats stats = engine.stats();
        long rebuilds = stats.count(Counter.REBUILDS);
        new EngineMetrics(engine).bindTo(registry);

        assertThat(rebuilds).isOne();
        assertThat(stats.longestRecentTurn())
                .isPositive()
                .isLessThanOrEqualTo(engine.stats().longestTurn());
        assertThat(registry.get("reverbs.operations.done").functionCounter().count())
                .isOne();
        assertThat(registry.get("reverbs.sessions.open").gauge().value()).isOne();
        assertThat(registry.get("reverbs.errors")
                        .tag("class", "peer.unreachable")
                        .functionCounter()
                        .count())
                .isOne();
        assertThat(registry.get("reverbs.rebuilds").functionTimer().totalTime(TimeUnit.NANOSECONDS))
                .isEqualTo((double) stats.count(Counter.REBUILD_NANOS));
        engine.stop();
        await(removed);
    }

    @Test
    void theFlightRecorderSeesEachTransition(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("flight.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            rebuild();
            await(engine.connect(session.info().peer(), "echo"));
            await(engine.stop());
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("engine")
                        && event.getString("engine").equals(engine.address().name()))
                .toList();
        assertThat(events)
                .extracting(event -> event.getEventType().getName().replace("reverbs.", ""))
                .containsOnly("LaneBroken", "LaneRebuilt", "SessionEstablished", "SessionClosed", "Engine");
        assertThat(events)
                .filteredOn(event -> event.hasField("outage"))
                .singleElement()
                .satisfies(rebuilt -> {
                    assertThat(rebuilt.getString("session"))
                            .isEqualTo(session.info().id());
                    assertThat(rebuilt.getDuration("outage")).isPositive();
                });
    }

    private Session connect() {
        Engine server = NODE.engine("provider = soft");
        server.bind("echo", Handlers.answering((_, bytes) -> completedStage(bytes)));
        return await(engine.connect(server.address(), "echo"));
    }

    private void rebuild() {
        CompletableFuture<Void> rebuilt = new CompletableFuture<>();
        try (var _ = engine.watch(event -> {
            if (event instanceof SessionEvent.Rebuilt) {
                rebuilt.complete(null);
            }
        })) {
            session.breakLane(0);
            await(rebuilt);
        }
    }

    private void stick(CompletableFuture<Void> stuck) {
        stuck.complete(null);
        unblock.join();
    }

    private void append(Consumer<ILoggingEvent> target, String containing) {
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (event.getFormattedMessage().contains(containing)) {
                    target.accept(event);
                }
            }
        };
        appender.setContext(logger.getLoggerContext());
        appender.start();
        logger.addAppender(appender);
    }
}
