package io.reverbs.actors;

import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import java.util.Optional;

/** Gives each new session its handler. Its methods run on a loop, and must not block. */
@FunctionalInterface
public interface Acceptor {
    /** Called on the session's loop, before anything that the peer sent is presented. */
    SessionHandler handlerFor(Session session);

    /** A reason to turn down an incoming session, whose principal has been proved. The peer is told. */
    default Optional<String> decline(SessionInfo candidate) {
        return Optional.empty();
    }
}
