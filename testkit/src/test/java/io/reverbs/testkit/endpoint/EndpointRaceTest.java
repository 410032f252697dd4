package io.reverbs.testkit.endpoint;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Both ends open a session, or close one, at the same moment. */
@ExtendWith(ReverbsExtension.class)
class EndpointRaceTest {
    private static final String SOON_IDLE = "endpoint.idle-timeout = 4ms";

    @Test
    void whenBothEndsConnectAtOnceOneSessionWinsAndStaysUp(Fabric fabric) {
        fabric.network().garbleControl(0.1, 0.3, ofMillis(2));
        for (int round = 0; round < 12; round++) {
            Party low = new Party(fabric, "a" + round, "");
            Party high = new Party(fabric, "b" + round, "");
            Party first = round % 2 == 0 ? low : high;
            Party second = round % 2 == 0 ? high : low;
            List<CompletableFuture<Done>> sends = new ArrayList<>();
            Party.numbers(5).forEach(n -> sends.add(first.tell(second, n)));
            fabric.run(ofMillis(round / 2));
            Party.numbers(5).forEach(n -> sends.add(second.tell(first, n)));

            fabric.await(Party.all(sends));
            fabric.run(ofSeconds(3));
            assertThat(low.received).isEqualTo(high.received).isEqualTo(Party.numbers(5));
            String winner = fabric.await(low.to(high).session()).info().id();
            assertThat(fabric.await(high.to(low).session()).info().id()).isEqualTo(winner);
            assertThat(low.sessions()).extracting(SessionInfo::id).containsExactly(winner);
            assertThat(high.sessions()).extracting(SessionInfo::id).containsExactly(winner);
        }
    }

    @Test
    void aConnectThatCrossesAnEndpointsDialIsNotDeclined(Fabric fabric) {
        Party low = new Party(fabric, "a", "");
        Party high = new Party(fabric, "b", "");

        var reply = low.ask(high, "there");
        Session own = fabric.await(high.node.engine().connect(low.node.address(), Party.SERVICE));

        assertThat(low.node.engine().stats().count(Counter.SESSIONS_REFUSED)).isZero();
        assertThat(fabric.await(reply)).isEqualTo("there");
        assertThat(fabric.await(own.request(ByteString.fromString("back"))).utf8String())
                .isEqualTo("back");
    }

    @Test
    void aSessionThatIsAboutToOpenHoldsBackTheDialToItsPeerAlone(Fabric fabric) {
        Party low = new Party(fabric, "a", "");
        Party high = new Party(fabric, "b", "");
        Party other = new Party(fabric, "c", "");
        fabric.network().delay(high.node, low.node, ofMillis(100), Traffic.DATA);
        var _ = high.tell(low, "first");
        fabric.runUntil("the handshake", () -> low.node.engine().stats().sessions() == 1);

        var held = low.tell(high, "held");
        fabric.await(low.ask(other, "free"));
        assertThat(held).isNotDone();
        assertThat(low.node.engine().stats().sessions()).isEqualTo(2);

        fabric.await(held);
        assertThat(high.sessions()).singleElement().matches(SessionInfo::outgoing);
    }

    @Test
    void aSessionThatNeverOpensIsNotAwaitedForEver(Fabric fabric) {
        Party low = new Party(fabric, "a", "");
        Party high = new Party(fabric, "b", "");
        fabric.network().delay(high.node, low.node, ofMillis(100), Traffic.DATA);
        var _ = high.tell(low, "first");
        fabric.runUntil("the handshake", () -> low.node.engine().stats().sessions() == 1);
        high.node.restart();
        fabric.network().heal();

        assertThat(fabric.await(low.ask(high, "again"))).isEqualTo("again");
    }

    @Test
    void aProbeThatLandsBesideThePeersSessionLeavesOne(Fabric fabric) {
        Party low = new Party(fabric, "a", "");
        Party high = new Party(fabric, "b", "");
        high.node.crash();
        fabric.awaitFailure(low.ask(high, "?"));
        fabric.run(ofSeconds(2));
        high.node.restart();

        fabric.await(high.ask(low, "back"));
        fabric.run(ofSeconds(5));

        assertThat(low.closures()).extracting(SessionEvent.Closed::reason).containsExactly(CloseReason.GRACEFUL);
        assertThat(low.sessions()).singleElement().matches(SessionInfo::outgoing);
        assertThat(fabric.await(high.ask(low, "on"))).isEqualTo("on");
    }

    @Test
    void noOperationIsLostToAnIdleCloseAtEitherEnd(Fabric fabric) {
        Party ann = new Party(fabric, "ann", SOON_IDLE + ", loop.count = 2");
        Party bob = new Party(fabric, "bob", SOON_IDLE);
        fabric.network().delay(ann.node, bob.node, ofNanos(200_000), Traffic.DATA);
        int rounds = 150;

        // The pause sweeps over the offer, its answer and the close.
        for (int round = 0; round < rounds; round++) {
            Party first = round % 2 == 0 ? ann : bob;
            Party second = round % 2 == 0 ? bob : ann;
            var one = first.tell(second, round);
            fabric.run(ofNanos(round % 5 * 100_000));
            fabric.await(Party.all(List.of(one, second.tell(first, round))));
            fabric.run(ofNanos(3_500_000 + round * 17_000));
        }

        assertThat(ann.received).isEqualTo(bob.received).isEqualTo(Party.numbers(rounds));
        assertThat(ann.closures())
                .hasSizeBetween(rounds / 5, rounds - 10)
                .allMatch(it -> it.reason() == CloseReason.GRACEFUL);
    }

    @Test
    void thePeersGrantKeepsAnIdleSessionOpen(Fabric fabric) {
        Party hasty = new Party(fabric, "hasty", SOON_IDLE);
        Party owner = new Party(fabric, "owner", "");
        try (Buffer counter = fabric.await(owner.node.engine().lease(8))) {
            Grant grant = fabric.await(owner.to(hasty).grant(counter.all(), GrantTerms.ATOMIC));
            fabric.run(ofMillis(100));

            assertThat(fabric.await(hasty.to(owner).fetchAndAdd(grant.address(), 1)))
                    .isZero();
            fabric.await(grant.revoke());
            assertThat(hasty.node.events().expect(SessionEvent.Closed.class).reason())
                    .isEqualTo(CloseReason.GRACEFUL);
        }
    }

    @Test
    void aSlowAnswerKeepsAnIdleSessionOpen(Fabric fabric) {
        CompletableFuture<ByteString> answer = new CompletableFuture<>();
        TestNode server = fabric.node("server", "endpoint.idle-timeout = 1s");
        Endpoint.bind(server.engine(), "slow", Handlers.answering((_, _) -> answer));
        var reply = Endpoint.client(fabric.node("client").engine(), "slow")
                .to(server.address())
                .request(ByteString.fromString("?"));

        fabric.run(ofSeconds(20));
        answer.complete(ByteString.fromString("!"));

        assertThat(fabric.await(reply).utf8String()).isEqualTo("!");
    }
}
