package io.reverbs.engine.internal.session;

import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.internal.control.Control;

/** What a session needs of the actor that owns it. Every call is on the loop. */
public interface SessionOwner {
    /** The session is established: who takes its messages? */
    SessionHandler handler();

    void send(Control message);

    /** Asks the supervisor, which answers with {@link SessionMachine#apply}. */
    void onBroken(int lane, RecoveryPolicy.Breakage breakage);

    void onEvent(SessionEvent event);

    /** Something to log, that the session outlives. */
    void onTrouble(String what, Throwable failure);

    /** The session has ended and holds nothing any more. */
    void onReleased();
}
