package io.reverbs.actors;

import io.reverbs.engine.SessionInfo;
import java.util.Optional;
import org.slf4j.event.Level;

/**
 * One line of an engine's log, as {@link Engine#logTo} presents it. Immutable.
 *
 * @param engine its {@code reverbs.name}
 * @param message a single line, whatever a peer put into it
 * @param transfer the id of the transfer that it is about
 * @param failure the original; or, if any of its messages could forge a line, a copy without those characters
 */
public record LogEntry(
        String engine,
        Level level,
        String message,
        Optional<SessionInfo> session,
        Optional<String> transfer,
        Optional<Throwable> failure) {}
