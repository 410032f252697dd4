package io.reverbs.actors.internal;

import io.reverbs.actors.LogEntry;
import io.reverbs.actors.Registration;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Where an engine's log goes: to SLF4J, and to the service's own sinks. Each has a relay. Safe on any thread. */
final class LogSinks {
    static final int MOST_QUEUED = 8192;

    private static final Logger LOG = LoggerFactory.getLogger("io.reverbs.Engine");
    private static final long GRACE_NANOS = Duration.ofSeconds(1).toNanos();

    private record Installed(Level least, Relay<LogEntry> relay) {}

    private final String engine;
    private final Executor executor;
    private final Relay<LogEntry> slf4j;
    private final List<Installed> installed = new CopyOnWriteArrayList<>();
    private boolean closed;

    LogSinks(String engine, Executor executor) {
        this.engine = engine;
        this.executor = executor;
        this.slf4j = new Relay<>(executor, MOST_QUEUED, new Sink(LogSinks::write, _ -> {}));
    }

    synchronized Registration install(Level least, Consumer<LogEntry> sink) {
        Installed one = new Installed(least, new Relay<>(executor, MOST_QUEUED, new Sink(sink, this::reportSink)));
        if (!closed) {
            installed.add(one);
        }
        return () -> {
            installed.remove(one);
            one.relay.close();
        };
    }

    boolean wants(Level level) {
        return LOG.isEnabledForLevel(level) || installed.stream().anyMatch(one -> reaches(level, one.least));
    }

    void publish(LogEntry entry) {
        boolean vital = reaches(entry.level(), Level.WARN);
        if (LOG.isEnabledForLevel(entry.level())) {
            slf4j.offer(entry, vital);
        }
        for (Installed one : installed) {
            if (reaches(entry.level(), one.least)) {
                one.relay.offer(entry, vital);
            }
        }
    }

    /**
     * Gives the sinks a moment to catch up, cuts them off, and waits as long again for calls that are under way. SLF4J
     * is never cut off, so that late errors still show.
     */
    void close(LoopHost loop, Runnable then) {
        awaitIdle(loop, Stream.concat(Stream.of(slf4j), relays()), () -> {
            synchronized (this) {
                closed = true;
            }
            relays().forEach(Relay::close);
            awaitIdle(loop, relays(), then);
        });
    }

    private Stream<Relay<LogEntry>> relays() {
        return installed.stream().map(Installed::relay);
    }

    private static void awaitIdle(LoopHost loop, Stream<Relay<LogEntry>> relays, Runnable then) {
        var idle = CompletableFuture.allOf(relays.map(Relay::whenIdle).toArray(CompletableFuture<?>[]::new));
        if (!idle.isDone()) {
            Timer patience = loop.timer(() -> idle.complete(null));
            loop.execute(() -> patience.set(loop.after(GRACE_NANOS)));
        }
        var _ = idle.thenRun(then);
    }

    private void reportSink(Throwable failure) {
        slf4j.offer(plain("A log sink threw; its later failures are not logged", Optional.of(failure)), true);
    }

    private LogEntry plain(String warning, Optional<Throwable> failure) {
        return new LogEntry(
                engine, Level.WARN, warning, Optional.empty(), Optional.empty(), failure.map(Printable::of));
    }

    private static boolean reaches(Level level, Level least) {
        return level.toInt() >= least.toInt();
    }

    private static void write(LogEntry entry) {
        entry.session().ifPresent(session -> {
            MDC.put("session", session.id());
            MDC.put("peer", session.peer().toString());
        });
        entry.transfer().ifPresent(id -> MDC.put("transfer", id));
        try {
            LOG.atLevel(entry.level())
                    .setCause(entry.failure().orElse(null))
                    .log("{}: {}", entry.engine(), entry.message());
        } finally {
            List.of("session", "peer", "transfer").forEach(MDC::remove);
        }
    }

    private final class Sink implements Relay.Receiver<LogEntry> {
        private final Consumer<LogEntry> target;
        private final Consumer<Throwable> onFirstFailure;
        private boolean failed;

        Sink(Consumer<LogEntry> target, Consumer<Throwable> onFirstFailure) {
            this.target = target;
            this.onFirstFailure = onFirstFailure;
        }

        @Override
        public void accept(LogEntry entry) {
            target.accept(entry);
        }

        @Override
        public void onMissed(long count) {
            target.accept(plain("This log fell behind, and missed " + count + " lines", Optional.empty()));
        }

        @Override
        public void onFailure(Throwable failure) {
            if (!failed) {
                failed = true;
                onFirstFailure.accept(failure);
            }
        }
    }
}
