package io.reverbs.actors.endpoint;

import io.reverbs.actors.Operations;
import io.reverbs.actors.Session;
import io.reverbs.engine.EngineAddress;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/**
 * One peer, as an {@link Endpoint} reaches it. It holds nothing, so keep it or make it anew as you like. An operation's
 * deadline includes its wait for a session.
 */
public interface Destination extends Operations {
    EngineAddress address();

    /** This destination, with another deadline than {@code reverbs.session.operation-timeout}. */
    Destination withTimeout(Duration timeout);

    /**
     * The session in use, opened if need be, for streams, transfers and work on the loop. The endpoint still closes it
     * when it is idle, so ask for it each time.
     */
    CompletionStage<Session> session();
}
