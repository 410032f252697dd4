package io.reverbs.actors.internal;

import io.reverbs.actors.Acceptor;
import io.reverbs.engine.SessionInfo;
import java.util.concurrent.CompletionStage;

/**
 * The acceptor of a bound endpoint, which serves on every session, whichever end opened it. So the sessions that it
 * opens are shareable: the peer's endpoint may send through them. The main loop calls it about those that peers open.
 */
public interface SharingAcceptor extends Acceptor {
    /** Why the lower of two addresses declines the other's session when both connect at once. */
    String CROSSED = "this end is connecting to you at the same moment";

    /** Whether a shareable session should give way to the one that this end is opening. */
    boolean crosses(SessionInfo candidate);

    /** A shareable session has passed its handshake. {@code opening} ends with its first packet, or its failure. */
    void expect(SessionInfo admitted, CompletionStage<?> opening);
}
