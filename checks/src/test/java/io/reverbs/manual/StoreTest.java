package io.reverbs.manual;

import static java.util.concurrent.CompletableFuture.completedStage;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.Habit;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.TestNode;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ReverbsExtension.class)
class StoreTest {
    @Test
    void aRequestOutlivesALostAcknowledgement(Fabric fabric) {
        TestNode client = fabric.node("client", "session.lanes = 2");
        TestNode server = fabric.node("server", Habit.NO_WINDOWS);
        server.engine().bind("echo", Handlers.answering((_, bytes) -> completedStage(bytes)));
        Session session = fabric.await(client.engine().connect(server.address(), "echo"));

        client.device().loseAcknowledgement();

        assertEquals(
                "hello",
                fabric.await(session.request(ByteString.fromString("hello"))).utf8String());
        client.events().expect(SessionEvent.Rebuilt.class);
    }
}
