package io.reverbs.actors.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.LogEntry;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.loop.LoopHost;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

/** The test plays the loop and the sinks' threads, so a sink is exactly as slow as a test makes it. */
class EngineLogTest {
    private final ManualLoop loop = new ManualLoop();
    private final Queue<Runnable> deliveries = new ArrayDeque<>();
    private final EngineLog log = new EngineLog("test", loop, deliveries::add);
    private final List<LogEntry> entries = new ArrayList<>();

    @BeforeEach
    void install() {
        log.install(Level.DEBUG, entries::add);
    }

    @Test
    void aThousandBrokenSessionsAreSummarisedAndANewErrorStillShows() {
        for (int i = 0; i < 1000; i++) {
            log.event(new SessionEvent.Degraded(session(i), i % 4, 1, ErrorClass.PEER_UNREACHABLE, "status " + i));
        }
        log.about(session(5), Level.ERROR, "A handler threw", new IllegalStateException());
        assertThat(delivered()).hasSize(Storms.BURST + 1).last().isEqualTo("Session s5: A handler threw");

        loop.pass(Storms.PERIOD);
        assertThat(delivered())
                .singleElement()
                .asString()
                .startsWith("990 more")
                .endsWith("status 999");

        log.event(new SessionEvent.Degraded(session(1), 0, 2, ErrorClass.PEER_UNREACHABLE, "again"));
        assertThat(delivered()).singleElement().asString().endsWith("again");
    }

    @Test
    void aHandlerThatAlwaysThrowsHidesNoOtherFailureAndIsCountedAtTheStop() {
        for (int i = 0; i < 500; i++) {
            log.about(session(1), Level.ERROR, "A handler threw", new IllegalStateException());
        }
        log.about(session(1), Level.ERROR, "A handler threw", new ArithmeticException());
        log.close(() -> {});

        assertThat(delivered()).hasSize(Storms.BURST + 2).last().asString().startsWith("490 more");
    }

    @Test
    void aFloodWhoseLinesAllDifferIsBoundedToo() {
        for (int i = 0; i < 10_000; i++) {
            log.warn("Refused peer-" + i, null);
        }
        assertThat(delivered()).hasSizeLessThan(300);
    }

    @Test
    void neitherAMessageNorAFailureCanForgeALine() {
        String hostile = "x\nERROR forged\r\u2028\u001b[2J";
        Exception failure = new IllegalStateException("outer", new NumberFormatException(hostile));
        failure.addSuppressed(new Exception(hostile));
        log.aboutTransfer(hostile, session(1), Level.WARN, hostile, failure);
        deliver();

        LogEntry entry = entries.getFirst();
        StringWriter trace = new StringWriter();
        entry.failure().orElseThrow().printStackTrace(new PrintWriter(trace));
        assertThat(entry.message() + entry.transfer()).matches("\\p{Print}*");
        assertThat(trace.toString())
                .contains("NumberFormatException: x?ERROR forged")
                .doesNotContain("\nERROR");
    }

    @Test
    void aSinkThatFallsBehindMissesDiagnosticsKeepsErrorsAndIsTold() {
        int offered = 3 * LogSinks.MOST_QUEUED / 2 - 1;
        log.error("The first error", null);
        for (int i = 0; i < offered; i++) {
            log.about(session(i), Level.DEBUG, "detail", null);
        }
        log.error("The second error", null);

        assertThat(delivered())
                .hasSize(LogSinks.MOST_QUEUED / 2 + 2)
                .contains("The first error", "The second error")
                .containsOnlyOnce("This log fell behind, and missed " + LogSinks.MOST_QUEUED + " lines");
    }

    @Test
    void aSinkThatThrowsGetsLaterLinesAndSoDoOthers() {
        List<LogEntry> attempts = new ArrayList<>();
        log.install(Level.WARN, entry -> {
            attempts.add(entry);
            throw new AssertionError("broken sink");
        });
        log.warn("One", null);
        log.info("Below its level");
        log.warn("Two", null);

        assertThat(delivered()).containsExactly("One", "Below its level", "Two");
        assertThat(attempts).extracting(LogEntry::message).containsExactly("One", "Two");
    }

    @Test
    void noSinkIsCalledAfterTheStopHoweverFarBehindItWas() {
        AtomicBoolean stopped = new AtomicBoolean();
        log.warn("Before", null);
        log.close(() -> stopped.set(true));
        assertThat(stopped).isFalse();

        loop.pass(Duration.ofSeconds(1));
        loop.pass(Duration.ofSeconds(1));
        assertThat(stopped).isTrue();
        log.install(Level.DEBUG, entries::add);
        log.error("After", null);
        assertThat(delivered()).isEmpty();
    }

    private void deliver() {
        while (!deliveries.isEmpty()) {
            deliveries.remove().run();
        }
    }

    private List<String> delivered() {
        deliver();
        List<String> messages = entries.stream().map(LogEntry::message).toList();
        entries.clear();
        return messages;
    }

    private static SessionInfo session(int number) {
        return new SessionInfo("s" + number, EngineAddress.parse("pekko://peer"), 1, "echo", "default", 1, true);
    }

    private static final class ManualLoop extends LoopHost {
        void pass(Duration time) {
            setNow(after(time.toNanos()));
            while (timers().fireNext(now())) {}
        }

        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public boolean isCurrentThread() {
            return true;
        }

        @Override
        public RandomGenerator random() {
            throw new UnsupportedOperationException();
        }

        @Override
        public <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void callBack(Runnable callback) {
            throw new UnsupportedOperationException();
        }
    }
}
