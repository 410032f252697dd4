package io.reverbs.testkit.endpoint;

import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.TestNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;

/** A node whose endpoint echoes requests and keeps messages, across restarts. */
final class Party {
    static final String SERVICE = "party";

    final TestNode node;
    final List<String> received = new ArrayList<>();
    Endpoint endpoint;

    Party(Fabric fabric, String name, String hocon) {
        node = fabric.node(name, hocon).onStart(engine -> endpoint = Endpoint.bind(engine, SERVICE, _ -> handler()));
    }

    Destination to(Party other) {
        return endpoint.to(other.node.address());
    }

    CompletableFuture<String> ask(Party other, String text) {
        return to(other)
                .request(ByteString.fromString(text))
                .thenApply(ByteString::utf8String)
                .toCompletableFuture();
    }

    CompletableFuture<Done> tell(Party other, Object text) {
        return to(other).send(ByteString.fromString(text.toString())).toCompletableFuture();
    }

    List<SessionInfo> sessions() {
        return node.engine().sessions().stream().map(Session::info).toList();
    }

    List<SessionEvent.Closed> closures() {
        return node.events().all(SessionEvent.Closed.class);
    }

    static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> stages) {
        return CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new));
    }

    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toList();
    }

    private SessionHandler handler() {
        return new SessionHandler() {
            @Override
            public void onMessage(LoopSession session, Message message) {
                received.add(Payloads.toByteString(message).utf8String());
            }

            @Override
            public void onRequest(LoopSession session, long requestId, Message request) {
                session.reply(requestId, request);
            }
        };
    }
}
