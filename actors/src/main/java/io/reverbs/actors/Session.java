package io.reverbs.actors;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** A connection to one peer that outlives the queue pairs under it. Any thread may use it, and nothing here blocks. */
public interface Session extends Operations {
    SessionInfo info();

    Engine engine();

    /** This session, with another deadline for its operations than {@code reverbs.session.operation-timeout}. */
    Session withTimeout(Duration timeout);

    /** Runs {@code action} on the session's loop, in order with this thread's operations. It must not block. */
    void onLoop(Consumer<LoopSession> action);

    CompletionStage<SessionStatus> status();

    /** Forces a lane's queue pair into the error state, to see a service live through a rebuild. */
    void breakLane(int lane);

    /** Lets both ends finish what they have started, then ends the session. Returns {@link #whenClosed}. */
    CompletionStage<SessionEvent.Closed> close();

    /** Ends the session now. Returns {@link #whenClosed}. */
    CompletionStage<SessionEvent.Closed> abort(String detail);

    /** Completes, and never fails, when the session has ended and let go of all that it held. */
    CompletionStage<SessionEvent.Closed> whenClosed();
}
