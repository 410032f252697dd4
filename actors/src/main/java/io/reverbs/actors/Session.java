package io.reverbs.actors;

import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Chain;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;

/**
 * A connection to one peer that outlives the queue pairs under it. Any thread may use it, and nothing here blocks.
 * Messages from one thread keep their order.
 *
 * <p>Each stage completes once, by its deadline, on the actor system's default dispatcher; do not block there. It
 * fails with an {@link OperationException} that says whether the operation may have run. A buffer may be released as
 * soon as the call that takes it returns.
 */
public interface Session {
    SessionInfo info();

    Engine engine();

    /** This session, with another deadline for its operations than {@code reverbs.session.operation-timeout}. */
    Session withTimeout(Duration timeout);

    /** Done when the peer's session has the message. */
    CompletionStage<Done> send(Payload message);

    default CompletionStage<Done> send(ByteString message) {
        return send(Payloads.of(message));
    }

    CompletionStage<ByteString> request(Payload request);

    default CompletionStage<ByteString> request(ByteString request) {
        return request(Payloads.of(request));
    }

    CompletionStage<Done> read(RemoteAddress from, BufferSlice into);

    CompletionStage<Done> write(BufferSlice from, RemoteAddress to);

    /** Completes with what the counter held before. */
    CompletionStage<Long> fetchAndAdd(RemoteAddress counter, long delta);

    /** Completes with what the counter held before, which is {@code expected} if it was swapped. */
    CompletionStage<Long> compareAndSwap(RemoteAddress counter, long expected, long replacement);

    CompletionStage<Done> run(Chain chain);

    CompletionStage<Grant> grant(BufferSlice range, GrantTerms terms);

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
