package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Inbound;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.Trial;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;

/** The server side, as one ordinary actor for each session on the default dispatcher. */
final class ActorServer {
    private ActorServer() {}

    static Acceptor on(ActorSystem system, Trial trial, Consumer<Throwable> failure) {
        Payload requests = new Payload(trial.size());
        return session -> Handlers.toActor(Adapter.spawnAnonymous(system, replier(new Responder(requests), failure)))
                .handlerFor(session);
    }

    private static Behavior<Inbound> replier(Responder responder, Consumer<Throwable> failure) {
        return Behaviors.receiveMessage(inbound -> {
            try {
                if (inbound instanceof Inbound.Request request) {
                    byte[] reply = new byte[Payload.REPLY_BYTES];
                    Payload.REPLY.write(MemorySegment.ofArray(reply), 0, accept(responder, request.bytes()));
                    request.reply(ByteString.fromArrayUnsafe(reply));
                } else if (inbound instanceof Inbound.Received message) {
                    accept(responder, message.bytes());
                    message.done();
                }
            } catch (RuntimeException cause) {
                failure.accept(cause);
            }
            return Behaviors.same();
        });
    }

    private static long accept(Responder responder, ByteString bytes) {
        return responder.accept(MemorySegment.ofArray(bytes.toArrayUnsafe()), 0, bytes.size());
    }
}
