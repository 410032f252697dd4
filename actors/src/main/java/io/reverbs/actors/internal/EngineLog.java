package io.reverbs.actors.internal;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Everything that an engine logs. */
public final class EngineLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.reverbs.Engine");

    private final EngineAddress self;

    EngineLog(EngineAddress self) {
        this.self = self;
    }

    public void info(String message) {
        LOG.info("{}: {}", self.name(), message);
    }

    public void warn(String message, @Nullable Throwable failure) {
        LOG.warn("{}: {}", self.name(), message, failure);
    }

    public void about(SessionInfo session, Level level, String message, @Nullable Throwable failure) {
        if (LOG.isEnabledForLevel(level)) {
            try (var _ = MDC.putCloseable("session", session.id());
                    var _ = MDC.putCloseable("peer", session.peer().toString())) {
                LOG.atLevel(level).setCause(failure).log("Session {}: {}", session.id(), message);
            }
        }
    }

    public void aboutTransfer(
            String transfer, SessionInfo session, Level level, String message, @Nullable Throwable failure) {
        try (var _ = MDC.putCloseable("transfer", transfer)) {
            about(session, level, "transfer " + transfer + " " + message, failure);
        }
    }

    void event(SessionEvent event) {
        switch (event) {
            case SessionEvent.Established(var session) ->
                about(session, Level.DEBUG, "established with " + session.peer(), null);
            case SessionEvent.Degraded(var session, int lane, int _, var errorClass, var detail) ->
                about(session, Level.WARN, "lane " + lane + " broke, class " + errorClass + ", " + detail, null);
            case SessionEvent.Rebuilt(var session, int lane, int generation, var outage) ->
                about(
                        session,
                        Level.INFO,
                        "lane " + lane + " rebuilt as generation " + generation + " in " + outage.toMillis() + " ms",
                        null);
            case SessionEvent.Closed(var session, var reason, var detail) ->
                about(
                        session,
                        reason == CloseReason.GRACEFUL ? Level.DEBUG : Level.WARN,
                        "closed, " + reason + ": " + detail,
                        null);
        }
    }
}
