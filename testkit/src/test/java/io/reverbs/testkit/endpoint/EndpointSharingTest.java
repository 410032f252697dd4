package io.reverbs.testkit.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import io.reverbs.actors.LogEntry;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.actors.endpoint.EndpointOptions;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.SessionHandler;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.event.Level;

/** Sessions whose connecting end only calls. */
@ExtendWith(ReverbsExtension.class)
class EndpointSharingTest {
    private static final ByteString NEWS = ByteString.fromString("news");

    private final Fabric fabric;
    private final Party ann;
    private final Party bob;

    EndpointSharingTest(Fabric fabric) {
        this.fabric = fabric;
        ann = new Party(fabric, "ann", "");
        bob = new Party(fabric, "bob", "");
    }

    @Test
    void aMessageReachesThePeersServiceAndNotItsPlainSession() {
        var plain = fabric.await(bob.node.engine().connect(ann.node.address(), Party.SERVICE));
        fabric.await(plain.request(NEWS));

        fabric.await(ann.tell(bob, "kept"));
        assertThat(bob.received).containsExactly("kept");
    }

    @Test
    void aMessageReachesThePeersServiceAndNotItsClientEndpoint() {
        Endpoint client = Endpoint.client(bob.node.engine(), Party.SERVICE);
        fabric.await(client.to(ann.node.address()).request(NEWS));

        fabric.await(ann.tell(bob, "kept"));
        assertThat(bob.received).containsExactly("kept");
    }

    @Test
    void aMessageToAPeerThatOnlyCallsFailsWhateverTheRuleForSharing() {
        Engine server = ann.node.engine();
        EndpointOptions anyone = EndpointOptions.from(server.settings()).withSharing(_ -> true);
        Endpoint open = Endpoint.bind(server, "open", _ -> SessionHandler.NONE, anyone);
        fabric.await(bob.node.engine().connect(server.address(), "open"));

        assertThat(fabric.awaitFailure(open.to(bob.node.address()).send(NEWS)).closeReason())
                .contains(CloseReason.NO_SUCH_SERVICE);
    }

    @Test
    void aMessageThatNoHandlerTakesIsLoggedAndCounted() {
        List<LogEntry> errors = new ArrayList<>();
        bob.node.engine().logTo(Level.ERROR, errors::add);
        var plain = fabric.await(bob.node.engine().connect(ann.node.address(), Party.SERVICE));
        fabric.await(plain.request(NEWS));

        fabric.await(ann.node.engine().sessions().getFirst().send(NEWS));
        fabric.runUntil("the error", () -> !errors.isEmpty());

        assertThat(errors.getFirst().failure().orElseThrow()).hasMessageContaining("no onMessage");
        assertThat(bob.node.engine().stats().count(Counter.HANDLER_FAILURES)).isOne();
        assertThat(fabric.await(plain.request(NEWS))).isEqualTo(NEWS);
    }
}
