package io.reverbs.manual;

import static java.util.concurrent.CompletableFuture.completedStage;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.TestNode;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** CI also runs this file in a project of its own, which has only JUnit and the published artifacts. */
@ExtendWith(ReverbsExtension.class)
class PeerFailureTest {
    @Test
    void aRequestToAPeerThatDiesEndsAsUnknown(Fabric fabric) {
        TestNode client = fabric.node("client");
        TestNode server = fabric.node("server");
        server.engine().bind("echo", Handlers.answering((_, request) -> completedStage(request)));
        Session session = fabric.await(client.engine().connect(server.address(), "echo"));

        server.crash();

        OperationException failure = fabric.awaitFailure(session.request(ByteString.fromString("anyone?")));
        assertEquals(Outcome.UNKNOWN, failure.outcome());
        assertEquals(
                CloseReason.PEER_UNREACHABLE,
                client.events().expect(SessionEvent.Closed.class).reason());
    }
}
