package io.reverbs.manual;

import static java.util.concurrent.CompletableFuture.completedStage;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.EngineAddress;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ReverbsExtension.class)
class EndpointExampleTest {
    @Test
    void anEndpointOpensItsOwnSession(Fabric fabric) {
        Engine engine = fabric.node("front").engine();
        Engine store = fabric.node("store").engine();
        EngineAddress address = store.address();
        Endpoint.bind(store, "echo", Handlers.answering((_, bytes) -> completedStage(bytes)));

        Endpoint endpoint = Endpoint.bind(engine, "echo", Handlers.answering((_, bytes) -> completedStage(bytes)));

        Destination peer = endpoint.to(address);
        CompletionStage<ByteString> reply =
                peer.withTimeout(Duration.ofSeconds(1)).request(ByteString.fromString("hello"));

        assertEquals("hello", fabric.await(reply).utf8String());
    }
}
