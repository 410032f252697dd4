package io.reverbs.actors;

import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import org.apache.pekko.util.ByteString;

/**
 * What {@link Handlers#toActor} sends an actor, in the order of the session. Each message and request must be settled
 * once: a session with too many unsettled holds its peer back, so the actor's mailbox stays bounded.
 */
public sealed interface Inbound {
    Session session();

    /** The first. */
    record Opened(Session session) implements Inbound {}

    /** A message. */
    non-sealed interface Received extends Inbound {
        ByteString bytes();

        /** Settles it. */
        void done();
    }

    /** A request, which a reply or a failure settles. Any thread may answer. */
    non-sealed interface Request extends Inbound {
        ByteString bytes();

        void reply(Payload reply);

        default void reply(ByteString reply) {
            reply(Payloads.of(reply));
        }

        void fail(String detail);
    }

    /** The peer will send no more. */
    record Finished(Session session) implements Inbound {}

    /** The last. */
    record Closed(Session session, SessionEvent.Closed event) implements Inbound {}
}
