package io.reverbs.actors;

import io.reverbs.actors.internal.Forwarder;
import io.reverbs.actors.internal.SessionHandle;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.util.ByteString;

/** Ready-made handlers that take a session's traffic off its loop, with back pressure. */
public final class Handlers {
    private Handlers() {}

    /** Sends all that arrives to an ordinary actor. */
    public static Acceptor toActor(ActorRef<? super Inbound> actor) {
        return session -> new Forwarder((SessionHandle) session, actor::tell);
    }

    /**
     * Answers requests on the default dispatcher, several at a time. A stage that fails, fails its request with the
     * failure's message.
     */
    public static Acceptor answering(BiFunction<Session, ByteString, CompletionStage<ByteString>> service) {
        return session -> Forwarder.answering((SessionHandle) session, service);
    }
}
