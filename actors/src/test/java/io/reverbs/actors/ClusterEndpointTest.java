package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.actors.endpoint.ClusterPeers;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.receptionist.Receptionist;
import org.apache.pekko.actor.typed.receptionist.ServiceKey;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Endpoints on the nodes of a real cluster. */
class ClusterEndpointTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final ServiceKey<String> KEY = ServiceKey.create(String.class, "echo");
    private static final String QUICK_CLUSTER = """
            pekko.actor.provider = cluster
            pekko.cluster {
              jmx.enabled = off
              gossip-interval = 50ms
              leader-actions-interval = 50ms
              periodic-tasks-initial-delay = 50ms
              run-coordinated-shutdown-when-down = off
              typed.receptionist.distributed-data { gossip-interval = 50ms, notify-subscribers-interval = 50ms }
            }
            """;

    @AutoClose
    private final Node front = new Node(QUICK_CLUSTER + "pekko.cluster.roles = [front]");

    @AutoClose
    private final Node store = new Node(QUICK_CLUSTER + "pekko.cluster.roles = [store]");

    @Test
    void peersAreFoundThroughTheClusterAndARemovedMemberLosesItsSessions() {
        Engine client = front.engine("endpoint.retry-after = 1h");
        Engine server = store.engine("");
        Endpoint.bind(server, "echo", Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes)));
        Cluster cluster = Cluster.get(front.system);
        cluster.join(cluster.selfAddress());
        Cluster.get(store.system).join(cluster.selfAddress());
        var typed = Adapter.toTyped(store.system);
        typed.receptionist()
                .tell(Receptionist.register(
                        KEY, TestProbe.create(String.class, typed).ref()));
        ClusterPeers peers = ClusterPeers.create(front.system, server.settings().name());
        TestProbe<SessionEvent> events = TestProbe.create(Adapter.toTyped(front.system));
        client.watch(events.ref()::tell);

        events.awaitAssert(PATIENCE, () -> {
            assertThat(peers.all()).containsExactlyInAnyOrder(client.address(), server.address());
            return assertThat(await(peers.find(KEY, PATIENCE))).containsExactly(server.address());
        });
        List<EngineAddress> stores = peers.withRole("store");
        assertThat(stores).containsExactly(server.address());
        assertThat(peers.of(cluster.selfMember())).isEqualTo(client.address());
        assertThat(await(ClusterPeers.create(store.system, server.settings().name())
                        .find(KEY, PATIENCE)))
                .containsExactly(server.address());
        Destination echo = Endpoint.client(client, "echo").to(server.address());
        CompletionStage<ByteString> reply = echo.request(ByteString.fromString("hi"));
        assertThat(await(reply).utf8String()).isEqualTo("hi");
        events.expectMessageClass(SessionEvent.Established.class, PATIENCE);

        cluster.down(Cluster.get(store.system).selfAddress());

        assertThat(events.expectMessageClass(SessionEvent.Closed.class, PATIENCE)
                        .reason())
                .isEqualTo(CloseReason.MEMBER_REMOVED);
        assertThatThrownBy(() -> await(echo.session())).hasMessageContaining("MEMBER_REMOVED");
        events.awaitAssert(PATIENCE, () -> assertThat(peers.all()).containsExactly(client.address()));
    }
}
