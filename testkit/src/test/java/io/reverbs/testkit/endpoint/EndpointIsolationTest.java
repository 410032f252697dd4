package io.reverbs.testkit.endpoint;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One of a server's ten clients goes wrong, on the completion queue and the receive queue that all share. */
@ExtendWith(ReverbsExtension.class)
class EndpointIsolationTest {
    private static final int BULK = 512 * 1024;

    private final Fabric fabric;
    private final Party server;
    private final Party odd;
    private final List<Party> others;
    private boolean busy = true;
    private Duration slowest = Duration.ZERO;
    private int answered;
    private final List<CompletableFuture<?>> loads = new ArrayList<>();

    EndpointIsolationTest(Fabric fabric) {
        this.fabric = fabric;
        server = new Party(fabric, "server", "loop.receive-depth = 16, recovery.deadline = 1s");
        odd = new Party(fabric, "odd", "");
        others = IntStream.range(0, 9)
                .mapToObj(i -> new Party(fabric, "client-" + i, ""))
                .toList();
        others.forEach(client -> fabric.await(client.ask(server, "hello")));
        fabric.await(odd.ask(server, "hello"));
        others.forEach(client -> loads.add(keepAsking(client, server)));
        others.forEach(client -> loads.add(keepAsking(server, client)));
    }

    @Test
    void aClientThatDiesMidTransferFailsOnlyItsOwnOperations() {
        var doomed = server.to(odd).request(ByteString.fromArrayUnsafe(new byte[16 * BULK]));
        odd.to(server).send(ByteString.fromArrayUnsafe(new byte[16 * BULK]));
        fabric.runUntil(
                "the transfer to be under way",
                () -> server.node.engine().stats().count(Counter.BYTES_RECEIVED) > BULK);
        odd.node.crash();

        assertThat(fabric.awaitFailure(doomed).closeReason()).contains(CloseReason.PEER_UNREACHABLE);
        assertThat(server.ask(odd, "?")).isCompletedExceptionally();
        assertTheOthersSawNothing();
    }

    @Test
    void aClientThatSendsBadKeysAndDiesDisturbsNoOther() {
        // Each write is on the wire, with a good key, when its grant is revoked.
        fabric.network().delay(odd.node, server.node, ofMillis(5), Traffic.DATA);
        try (Buffer target = fabric.await(server.node.engine().lease(64));
                Buffer source = fabric.await(odd.node.engine().lease(64))) {
            source.putLong(0, -1);
            for (int i = 0; i < 5; i++) {
                Grant grant = fabric.await(server.to(odd).grant(target.all(), GrantTerms.WRITE));
                fabric.run(ofMillis(20));
                var write = odd.to(server).write(source.all(), grant.address());
                fabric.run(ofMillis(1));
                grant.revoke();

                assertThat(fabric.awaitFailure(write).cause()).isEqualTo(Cause.PEER_REJECTED);
                odd.node.events().expect(SessionEvent.Rebuilt.class);
            }
            assertThat(target.getLong(0)).isZero();
        }
        assertThat(odd.node.engine().stats().count(Counter.ERRORS_PEER_REJECTED))
                .isEqualTo(5);
        odd.node.crash();

        fabric.awaitFailure(server.ask(odd, "?"));
        assertTheOthersSawNothing();
    }

    @Test
    void aSessionThatIsNotReadCannotHoardTheSharedReceiveQueue() {
        Session slow = fabric.await(server.to(odd).session());
        slow.onLoop(LoopSession::pause);
        // Many times what the queue's 16 packets hold, and more than the session's window.
        var flood = Party.numbers(256).stream()
                .map(_ -> odd.tell(server, "x".repeat(8192)))
                .toList();
        fabric.run(ofMillis(500));

        assertThat(flood.getFirst()).isCompleted();
        assertThat(flood.getLast()).isNotDone();
        assertThat(server.received).isEmpty();
        assertTheOthersSawNothing();
        slow.onLoop(LoopSession::resume);
        fabric.await(Party.all(flood));
        assertThat(server.received).hasSize(256);
    }

    @Test
    void stoppingOneEngineUnderLoadLeavesTheOthersInItsProcessAlone() {
        var load = keepAsking(odd, server);
        fabric.run(ofMillis(200));
        fabric.await(odd.node.engine().stop());

        assertThat(fabric.awaitFailure(load).outcome()).isEqualTo(Outcome.NOT_EXECUTED);
        assertTheOthersSawNothing();
    }

    private CompletableFuture<Void> keepAsking(Party from, Party to) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        askAgain(from, to, ended);
        return ended;
    }

    private void askAgain(Party from, Party to, CompletableFuture<Void> ended) {
        Duration start = fabric.now();
        var _ = from.ask(to, "ping").whenComplete((_, failure) -> {
            if (failure != null) {
                ended.completeExceptionally(failure);
            } else if (busy) {
                answered++;
                slowest = Collections.max(List.of(slowest, fabric.now().minus(start)));
                fabric.after(ofMillis(25), () -> askAgain(from, to, ended));
            } else {
                ended.complete(null);
            }
        });
    }

    private void assertTheOthersSawNothing() {
        int before = answered;
        fabric.run(ofMillis(100));
        busy = false;
        fabric.await(Party.all(loads));
        assertThat(answered).isGreaterThan(before);
        assertThat(slowest).as("the slowest reply, in virtual time").isLessThan(ofMillis(10));
        assertThat(others).allSatisfy(client -> {
            assertThat(client.node.events().all(SessionEvent.class))
                    .singleElement()
                    .isInstanceOf(SessionEvent.Established.class);
        });
    }
}
