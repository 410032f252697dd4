package io.reverbs.testkit.endpoint;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.actors.endpoint.EndpointOptions;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import java.lang.ref.WeakReference;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ReverbsExtension.class)
class EndpointTest {
    private final Fabric fabric;
    private final Party ann;
    private final Party bob;

    EndpointTest(Fabric fabric) {
        this.fabric = fabric;
        ann = new Party(fabric, "ann", "loop.count = 2, session.max-operations = 500");
        bob = new Party(fabric, "bob", "");
    }

    @Test
    void operationsWaitInOrderForOneSessionThatServesBothWays() {
        fabric.await(
                Party.all(Party.numbers(400).stream().map(n -> ann.tell(bob, n)).toList()));

        assertThat(bob.received).isEqualTo(Party.numbers(400));
        assertThat(fabric.await(bob.ask(ann, "back"))).isEqualTo("back");
        assertThat(bob.sessions()).singleElement().matches(session -> !session.outgoing());
        assertThat(fabric.await(ann.to(bob).session()).info())
                .isEqualTo(ann.sessions().getFirst());
    }

    @Test
    void anEndpointReachesItself() {
        assertThat(fabric.await(ann.ask(ann, "me"))).isEqualTo("me");
    }

    @Test
    void grantedMemoryIsReachedByAddress() {
        try (Buffer theirs = fabric.await(bob.node.engine().lease(64));
                Buffer ours = fabric.await(ann.node.engine().lease(64))) {
            RemoteAddress at = fabric.await(bob.to(ann).grant(theirs.all(), GrantTerms.READ_WRITE.withAtomic()))
                    .address();
            ours.putLong(0, 40);

            fabric.await(ann.to(bob).write(ours.slice(0, 8), at));
            assertThat(fabric.await(ann.to(bob).fetchAndAdd(at, 1))).isEqualTo(40);
            assertThat(fabric.await(ann.to(bob).compareAndSwap(at, 41, 42))).isEqualTo(41);
            fabric.await(ann.to(bob).read(at, ours.slice(8, 8)));
            fabric.await(ann.to(bob)
                    .run(Chain.start().write(ours.slice(8, 8), at.plus(8)).thenNotify(Payload.of(new byte[] {'!'}))));

            assertThat(theirs.getLong(8)).isEqualTo(42);
            assertThat(bob.received).containsExactly("!");
        }
    }

    @Test
    void waitingIsBoundedAndEndsByEachDeadline() {
        fabric.network().partition(ann.node, bob.node);
        var patient = Party.numbers(499).stream().map(n -> ann.tell(bob, n)).toList();
        var hasty = ann.to(bob).withTimeout(ofMillis(50)).send(ByteString.fromString("late"));

        assertThat(fabric.awaitFailure(ann.tell(bob, "more")).cause()).isEqualTo(Cause.LIMIT_REACHED);
        OperationException late = fabric.awaitFailure(hasty);
        assertThat(late.cause()).isEqualTo(Cause.TIMED_OUT);
        assertThat(late.outcome()).isEqualTo(Outcome.NOT_EXECUTED);
        assertThat(fabric.now()).isBetween(ofMillis(50), ofMillis(52));

        fabric.network().heal();
        fabric.await(Party.all(patient));
        assertThat(bob.received).isEqualTo(Party.numbers(499));
    }

    @Test
    void theWaitForASessionCountsAgainstTheDeadline() {
        fabric.network().delay(ann.node, bob.node, ofMillis(100));
        var reply = ann.to(bob).withTimeout(ofSeconds(2)).request(ByteString.fromString("?"));
        bob.node.events().expect(SessionEvent.Established.class);
        bob.node.freeze();

        assertThat(fabric.awaitFailure(reply).cause()).isEqualTo(Cause.TIMED_OUT);
        assertThat(fabric.now()).isBetween(ofSeconds(2), ofMillis(2002));
    }

    @Test
    void aPeerThatIsDownFailsCallersAtOnceUntilAProbeFindsIt() {
        bob.node.crash();
        assertThat(fabric.awaitFailure(ann.ask(bob, "?")).closeReason()).contains(CloseReason.PEER_UNREACHABLE);
        for (int second = 0; second < 90; second++) {
            assertThat(ann.ask(bob, "?")).isCompletedExceptionally();
            fabric.run(ofSeconds(1));
        }

        bob.node.restart();
        bob.node.events().expect(SessionEvent.Established.class);
        fabric.run(ofMillis(1));
        assertThat(fabric.await(ann.ask(bob, "again"))).isEqualTo("again");
    }

    @Test
    void aRefusalStandsForRetryAfter() {
        Destination late = Endpoint.client(ann.node.engine(), "late").to(bob.node.address());
        assertThat(fabric.awaitFailure(late.session()).closeReason()).contains(CloseReason.NO_SUCH_SERVICE);
        bob.node.engine().bind("late", _ -> SessionHandler.NONE);
        assertThat(late.session()).isCompletedExceptionally();

        fabric.run(ofMillis(1001));
        fabric.await(late.session());
    }

    @Test
    void aRestartedPeerGetsANewSession() {
        fabric.await(ann.ask(bob, "before"));
        bob.node.restart();

        assertThat(ann.node.events().expect(SessionEvent.Closed.class).reason()).isEqualTo(CloseReason.PEER_RESTARTED);
        assertThat(fabric.await(ann.ask(bob, "after"))).isEqualTo("after");
    }

    @Test
    void peersAreForgotten() {
        fabric.await(ann.ask(bob, "once"));
        for (int i = 0; i < 20; i++) {
            ann.endpoint
                    .to(new EngineAddress(bob.node.address().system(), "nobody-" + i))
                    .session();
        }
        assertThat(ann.endpoint.peers()).hasSize(21);

        fabric.run(ofMinutes(1));
        assertThat(ann.endpoint.peers()).containsExactly(bob.node.address());
        fabric.run(ofMinutes(7));
        assertThat(ann.endpoint.peers()).isEmpty();
        assertThat(bob.endpoint.peers()).isEmpty();
    }

    @Test
    void losingTheDeviceEndsWhatWaitsAndItsReturnRestoresService() {
        fabric.network().partition(ann.node, bob.node);
        var waiting = ann.tell(bob, "lost");
        fabric.run(ofMillis(1));
        ann.node.device().remove();

        assertThat(fabric.awaitFailure(waiting).closeReason()).contains(CloseReason.DEVICE_FAILED);
        assertThat(fabric.awaitFailure(ann.tell(bob, "lost")).closeReason()).contains(CloseReason.DEVICE_FAILED);
        fabric.network().heal();
        ann.node.device().heal();
        fabric.run(ofMillis(500));
        assertThat(fabric.await(ann.ask(bob, "back"))).isEqualTo("back");
    }

    @Test
    void closingDeliversWhatWasTakenAndRefusesTheRest() {
        var taken = ann.tell(bob, "last");
        var closed = ann.endpoint.close();

        assertThat(fabric.awaitFailure(ann.tell(bob, "more")).outcome()).isEqualTo(Outcome.NOT_EXECUTED);
        fabric.await(closed);
        assertThat(taken).isCompleted();
        assertThat(bob.received).containsExactly("last");
        assertThat(ann.sessions()).isEmpty();
    }

    @Test
    void theEngineKeepsNothingOfAClosedEndpoint() {
        WeakReference<Endpoint> closed = useAndClose();
        fabric.run(ofSeconds(1));
        System.gc();

        assertThat(closed.get()).isNull();
    }

    private WeakReference<Endpoint> useAndClose() {
        Endpoint client = Endpoint.client(ann.node.engine(), Party.SERVICE);
        fabric.await(client.to(bob.node.address()).request(ByteString.fromString("?")));
        fabric.await(client.close());
        return new WeakReference<>(client);
    }

    @Test
    void stoppingTheEngineEndsWhatWaits() {
        fabric.network().partition(ann.node, bob.node);
        var waiting = ann.tell(bob, "never");
        fabric.await(ann.node.engine().stop());

        assertThat(fabric.awaitFailure(waiting).closeReason()).contains(CloseReason.ENGINE_STOPPED);
        assertThat(fabric.awaitFailure(ann.tell(bob, "never")).closeReason()).contains(CloseReason.ENGINE_STOPPED);
        fabric.await(ann.endpoint.close());
    }

    @Test
    void anotherPrincipalsSessionDoesNotGetTheAddressesTraffic() {
        String tenant = "security.secrets.tenant = \"the tenant's own secret\"\n";
        Party server = new Party(fabric, "server", tenant + "security.secrets.default = \"the servers' own secret\"");
        Party stranger = new Party(fabric, "stranger", tenant + "security.principal = tenant");
        fabric.await(stranger.ask(server, "let me in"));

        assertThat(fabric.awaitFailure(server.tell(stranger, "for servers only"))
                        .closeReason())
                .contains(CloseReason.AUTHENTICATION_FAILED);
        assertThat(stranger.received).isEmpty();
        assertThat(fabric.await(stranger.ask(server, "still served"))).isEqualTo("still served");
    }

    @Test
    void aRuleOfTheUsersSharesOtherPrincipalsSessions() {
        Engine server = ann.node.engine();
        Endpoint open = Endpoint.bind(
                server,
                "open",
                _ -> SessionHandler.NONE,
                EndpointOptions.from(server.settings())
                        .withSharing(session -> session.principal().equals("guest")));
        Engine guest = fabric.node("guest", "security.principal = guest").engine();
        Endpoint theirs = Endpoint.bind(guest, "open", _ -> SessionHandler.NONE);
        Session incoming = fabric.await(theirs.to(server.address()).session());

        assertThat(fabric.await(open.to(guest.address()).session()).info().id())
                .isEqualTo(incoming.info().id());
    }
}
