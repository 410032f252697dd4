package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.engine.SessionEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ReverbsExtension.class)
class FabricTest {
    private static final ByteString HELLO = ByteString.fromString("hello");

    private static Session echo(Fabric fabric, TestNode client, TestNode server) {
        server.engine().bind("echo", Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes)));
        return fabric.await(client.engine().connect(server.address(), "echo"));
    }

    @Test
    void aRequestOutlivesALostAcknowledgement(Fabric fabric) {
        TestNode client = fabric.node("client");
        Session session = echo(fabric, client, fabric.node("server", Habit.NO_WINDOWS));

        client.device().loseAcknowledgement();

        assertThat(fabric.await(session.request(HELLO))).isEqualTo(HELLO);
        assertThat(client.events().expect(SessionEvent.Degraded.class).detail()).contains("RETRY_EXCEEDED");
        client.events().expect(SessionEvent.Rebuilt.class);
    }

    @Test
    void aBufferThatIsNeverReleasedFailsTheTest(Fabric outer) {
        Fabric fabric = new Fabric(outer.actorTestKit(), 1);
        fabric.await(fabric.node("careless").engine().lease(64));

        assertThatThrownBy(fabric::close).hasMessageContaining("careless leaked buffers: 1");
    }

    @Test
    void oneSeedFixesTheRun(Fabric outer) {
        List<String> stories = new ArrayList<>();
        for (long seed : new long[] {7, 7, 8}) {
            try (Fabric fabric = new Fabric(outer.actorTestKit(), seed)) {
                TestNode client = fabric.node("client");
                fabric.network().garbleControl(0.2, 0.2, ofMillis(5));
                echo(fabric, client, fabric.node("server")).breakLane(0);
                client.events().expect(SessionEvent.Rebuilt.class);
                stories.add(fabric.story());
            }
        }

        assertThat(stories.get(0)).isEqualTo(stories.get(1)).isNotEqualTo(stories.get(2));
    }
}
