package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Peers that die, stall, return or leave. */
class PeerFailureTest extends TwoNodes {
    @Test
    void heartbeatsFindADeadPeerOnAnIdleSession() {
        connect("");
        server.crash();

        assertThat(timed(() -> assertThat(degraded().detail()).contains("RETRY_EXCEEDED")))
                .isLessThan(ofSeconds(4));
        assertCloses(session, CloseReason.PEER_UNREACHABLE);
    }

    @Test
    void heartbeatsFindAFrozenPeerWhoseCardStillAnswers() {
        connect("");
        server.freeze();

        assertThat(timed(() -> assertThat(degraded().detail()).contains("heartbeat")))
                .isBetween(ofSeconds(10), ofSeconds(12));
        var sends = sendNumbered(session, 10);
        server.resume();

        sends.forEach(fabric::await);
        assertThat(service.received).isEqualTo(numbers(10));
    }

    @Test
    void aPeerThatReturnsWithTheSameQueuePairNumberIsKnownToHaveRestarted() {
        connect("");
        Session old = session;
        Set<Integer> numbers = server.device().queuePairs().keySet();
        server.restart();
        assertWorks(open(fabric.node("other")));
        assertThat(server.device().queuePairs().keySet()).isEqualTo(numbers);

        assertFails(old.send(numbered(0)), Outcome.UNKNOWN, Cause.SESSION_CLOSED);

        assertCloses(old, CloseReason.PEER_RESTARTED);
        reconnect();
        assertWorks(session);
        assertThat(service.received).containsOnly(PING);
    }

    @Test
    void aNewSessionEndsThoseOfTheEarlierIncarnationAtOnce() {
        connect("");
        Session old = session;
        server.restart();

        assertThat(timed(() -> {
                    reconnect();
                    assertCloses(old, CloseReason.PEER_RESTARTED);
                }))
                .isLessThan(ofMillis(10));
    }

    @Test
    void aThousandDeathsUnderLoadLeaveASmallPoolAsItBegan() {
        connect("""
                memory { slab-size = 32KiB, max-size = 32KiB, leak-detection = off }
                loop { receive-depth = 4, send-packets = 4 }
                session { packet-size = 256, zero-copy-threshold = 4KiB }
                queue-pair.ack-timeout = 4""");
        for (int life = 0; life < 1000; life++) {
            List<CompletableFuture<?>> requests = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                try (Buffer buffer = fabric.await(client.engine().lease(8192))) {
                    requests.add(session.request(buffer.all()).toCompletableFuture());
                }
            }
            fabric.run(Duration.ofNanos(life * 300L));
            server.restart();
            assertCloses(session, CloseReason.PEER_RESTARTED);
            fabric.runUntil("the requests", () -> requests.stream().allMatch(CompletableFuture::isDone));
            assertThat(client.engine().stats().leasedBytes()).isZero();
            reconnect();
        }
        assertWorks(session);
    }

    @Test
    void theRemovalOfAMemberEndsItsSessionsAndNoOthers() {
        connect("");
        open(fabric.node("other"));
        client.crash();
        var send = accepted.send(PING);

        client.removeFromCluster();

        assertThat(timed(() -> assertCloses(accepted, CloseReason.MEMBER_REMOVED)))
                .isLessThan(ofMillis(5));
        assertThat(fabric.awaitFailure(send).closeReason()).contains(CloseReason.MEMBER_REMOVED);
        assertWorks(service.sessions.getLast());
    }

    @Test
    void dataFlowsWhileRemotingIsDown() {
        connect("");
        fabric.network().partition(client, server, Traffic.CONTROL);
        fabric.run(Duration.ofMinutes(2));

        assertWorks(session);
        assertThat(client.events().all(SessionEvent.Degraded.class)).isEmpty();
    }

    @Test
    void aSlowPeerDelaysNoOther() {
        connect("");
        Session other = open(fabric.node("other"));
        client.slowDown(ofMillis(100));
        IntStream.range(0, 200).forEach(_ -> accepted.send(Payload.of(new byte[16_000])));
        fabric.run(ofMillis(10));

        assertThat(timed(() -> assertWorks(other))).isLessThan(ofMillis(1));
    }

    /** The server has one loop, so its reads of all ten share a completion queue. */
    @Test
    void theDeathOfOneOfTenClientsInTheMiddleOfAMessageFailsOnlyItsOperations() {
        start("");
        List<TestNode> clients =
                IntStream.range(0, 10).mapToObj(i -> fabric.node("client-" + i)).toList();
        List<Session> sessions = clients.stream().map(this::open).toList();
        clients.forEach(node -> fabric.network().delay(node, server, ofMillis(10), Traffic.DATA));
        var sends = IntStream.range(0, 10)
                .mapToObj(i ->
                        sessions.get(i).send(lease(clients.get(i), 1 << 18, i).all()))
                .toList();
        var questions = service.sessions.stream().map(end -> end.request(PING)).toList();
        fabric.runUntil("ten reads to start", () -> buffersOut(server) == 10);
        assertThat(service.received).isEmpty();

        clients.getFirst().crash();
        var unanswered = service.sessions.getFirst().request(PING);

        sends.stream().skip(1).forEach(fabric::await);
        questions.stream().skip(1).forEach(fabric::await);
        assertThat(fabric.awaitFailure(unanswered).outcome()).isEqualTo(Outcome.UNKNOWN);
        assertCloses(service.sessions.getFirst(), CloseReason.PEER_UNREACHABLE);
        assertThat(service.received)
                .extracting(bytes -> (int) bytes.head())
                .containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7, 8, 9);
        assertThat(server.events().all(SessionEvent.Degraded.class))
                .isNotEmpty()
                .allMatch(event ->
                        event.session().peer().equals(clients.getFirst().address()));
        assertThat(buffersOut(server)).isZero();
    }

    @Test
    void theConfiguredTimersReachTheQueuePairAndSayWhenADeadPeerIsNoticed() {
        connect("queue-pair { ack-timeout = 12, retry-count = 2, rnr-retry = 3, min-rnr-timer = 5 }");
        assertThat(client.device().queuePairs().values())
                .map(pair -> List.of(pair.ackTimeout(), pair.retryCount(), pair.rnrRetry(), pair.minRnrTimer()))
                .containsExactly(List.of(12, 2, 3, 5));

        server.crash();
        session.send(PING);

        Duration threeTries = Duration.ofNanos(3 * (4096L << 12));
        assertThat(timed(this::degraded)).isBetween(threeTries, threeTries.plusMillis(2));
    }
}
