package io.reverbs.actors.internal;

import io.reverbs.actors.LogEntry;
import io.reverbs.actors.Registration;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.PeerText;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.Timer;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Everything that an engine logs. Any thread may call it, with any text, and as often as it likes: no call waits for an
 * appender, every message becomes one line, and storms are summarised.
 *
 * <p>Lines are of one kind if their level, their first three words and the class of their failure are the same. So
 * start a message with what happened, and put names and numbers after that.
 */
public final class EngineLog {
    static final int MAX_LINE = 2000;

    private static final Pattern FIRST_WORDS = Pattern.compile("[^ ]*(?: [^ ]*){0,2}");

    /** A turn in the life of an engine. */
    enum Transition {
        STARTED,
        DEVICE_LOST,
        DEVICE_REOPENED,
        STOPPED
    }

    private final String engine;
    private final LoopHost loop;
    private final LogSinks sinks;
    private final Storms storms;

    /** @param executor runs appenders and sinks, which may block */
    EngineLog(String engine, LoopHost loop, Executor executor) {
        this.engine = engine;
        this.loop = loop;
        this.sinks = new LogSinks(engine, executor);
        Timer periodEnd = loop.timer(this::summarise);
        this.storms = new Storms(() -> loop.execute(() -> periodEnd.set(loop.after(Storms.PERIOD.toNanos()))));
    }

    public void info(String message) {
        log(Level.INFO, message, null);
    }

    public void warn(String message, @Nullable Throwable failure) {
        log(Level.WARN, message, failure);
    }

    public void error(String message, @Nullable Throwable failure) {
        log(Level.ERROR, message, failure);
    }

    public void about(SessionInfo session, Level level, String message, @Nullable Throwable failure) {
        about(session, level, topic(message), message, failure);
    }

    /** Only warnings and errors are summarised, since the rest is the record of what was moved. */
    public void aboutTransfer(
            String transfer, SessionInfo session, Level level, String message, @Nullable Throwable failure) {
        String line = "Transfer " + transfer + ": " + message;
        if (level.toInt() < Level.WARN.toInt() || admit(level, topic(message), line, failure)) {
            publish(level, line, session, PeerText.clean(transfer), failure);
        }
    }

    void transition(Transition transition, String message) {
        FlightEvents.record(engine, transition, message);
        log(transition == Transition.DEVICE_LOST ? Level.WARN : Level.INFO, message, null);
    }

    void event(SessionEvent event) {
        FlightEvents.record(engine, event);
        switch (event) {
            case SessionEvent.Established(var session) ->
                about(session, Level.DEBUG, "established with " + session.peer(), null);
            case SessionEvent.Degraded(var session, int lane, int _, var errorClass, var detail) -> {
                String message = "lane " + lane + " broke, class " + errorClass + ", " + detail;
                about(session, Level.WARN, "broke " + errorClass, message, null);
            }
            case SessionEvent.Rebuilt(var session, int lane, int generation, var outage) -> {
                String message =
                        "lane " + lane + " rebuilt as generation " + generation + " in " + outage.toMillis() + " ms";
                about(session, Level.INFO, "rebuilt", message, null);
            }
            case SessionEvent.Closed(var session, var reason, var detail) -> {
                Level level = reason == CloseReason.GRACEFUL ? Level.DEBUG : Level.WARN;
                about(session, level, "closed " + reason, "closed, " + reason + ": " + detail, null);
            }
        }
    }

    Registration install(Level least, Consumer<LogEntry> sink) {
        return sinks.install(least, sink);
    }

    /** The loop must go on until {@code then} runs, after which no sink is called. */
    void close(Runnable then) {
        summarise();
        sinks.close(loop, then);
    }

    private void log(Level level, String message, @Nullable Throwable failure) {
        if (admit(level, topic(message), message, failure)) {
            publish(level, message, null, null, failure);
        }
    }

    private void about(SessionInfo session, Level level, String topic, String message, @Nullable Throwable failure) {
        String line = "Session " + session.id() + ": " + message;
        if (admit(level, topic, line, failure)) {
            publish(level, line, session, null, failure);
        }
    }

    /** Whoever asks for diagnostics wants them all. */
    private boolean admit(Level level, String topic, String line, @Nullable Throwable failure) {
        return level.toInt() < Level.INFO.toInt() || storms.admit(level, topic, line, failure);
    }

    private void summarise() {
        for (Storms.Summary summary : storms.endPeriod()) {
            String line = summary.count() + " more lines were held back, of which the last was: " + summary.last();
            publish(summary.level(), line, null, null, summary.lastFailure());
        }
    }

    private void publish(
            Level level,
            String line,
            @Nullable SessionInfo session,
            @Nullable String transfer,
            @Nullable Throwable failure) {
        if (sinks.wants(level)) {
            sinks.publish(new LogEntry(
                    engine,
                    level,
                    PeerText.clean(line, MAX_LINE),
                    Optional.ofNullable(session),
                    Optional.ofNullable(transfer),
                    Optional.ofNullable(failure).map(Printable::of)));
        }
    }

    private static String topic(String message) {
        return FIRST_WORDS.matcher(message).results().findFirst().orElseThrow().group();
    }
}
