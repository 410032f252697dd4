package io.reverbs.verbs.cm;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.OnSoftRoce;
import io.reverbs.verbs.ibverbs.Guest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnSoftRoce
class RoceConnectionTest extends ConnectionContract {
    RoceConnectionTest() {
        super(Guest::provider);
    }

    @Test
    void eachEndKeepsItsOwnTimers() {
        connect(toAcceptor());
        accept();
        assertThat(Stream.of(qa.query(), qb.query())
                        .map(q -> tuple(q.ackTimeout(), q.retryCount(), q.rnrRetry(), q.minRnrTimer())))
                .containsExactly(tuple(17, 5, 6, 13), tuple(16, 4, 7, 14));
    }

    @Test
    void twoHundredConnectsToNobodyReturnAtOnceAndFailByTheirDeadlineBesideALiveConnection() {
        connect(toAcceptor());
        accept();
        Duration timeout = Duration.ofSeconds(5);
        ConnectSpec toNobody =
                ConnectSpec.to(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.99"), 7471), timeout);
        List<Recorder> attempts = Stream.generate(Recorder::new).limit(200).toList();
        AtomicInteger resolved = new AtomicInteger();
        CompletableFuture<Void> release = stall();
        for (Recorder attempt : attempts) {
            QueuePair pair = a.newQueuePair();
            manager.connect(
                    toNobody,
                    _ -> {
                        resolved.incrementAndGet();
                        return pair;
                    },
                    attempt);
        }
        long lastConnect = System.nanoTime();
        assertThat(resolved).hasValue(0);
        release.complete(null);
        do {
            expectTraffic(qa, qb);
            runFor(Duration.ofMillis(100));
        } while (!attempts.stream().allMatch(attempt -> attempt.end.isDone()));
        // The kernel's own timers would take more than a minute.
        assertThat(Duration.ofNanos(System.nanoTime() - lastConnect)).isLessThan(timeout.plus(PATIENCE));
        attempts.forEach(attempt -> attempt.awaitEnd(Reason.ADDRESS, Reason.TIMEOUT));
        assertThat(client.end).isNotDone();
    }

    @Test
    void earlyReceivesAreBoundedAndComeBackWhenTheAddressDoesNotResolve() {
        CompletableFuture<Void> release = stall();
        // The guest has no route there.
        InetSocketAddress nowhere = new InetSocketAddress(InetAddress.ofLiteral("203.0.113.99"), 7471);
        Connection connection = connect(ConnectSpec.to(nowhere, PATIENCE).withEarlyReceives(2, 1));
        ReceiveBatch scattered =
                receives().receive(1).receive(2).scatter(a.region, 0, 1).scatter(a.region, 1, 1);
        assertThat(expectRefusal(EINVAL, () -> connection.post(scattered))).isEqualTo(1);
        assertThat(expectRefusal(
                        ENOMEM, () -> connection.post(receives().receive(3).receive(4))))
                .isEqualTo(1);
        release.complete(null);
        client.awaitEnd(Reason.ADDRESS);
        assertThat(client.flushed).containsExactly(1L, 3L);
        assertThatThrownBy(() -> connection.post(receives().receive(5))).hasMessageContaining("has ended");
    }

    @Test
    void aCloseBeforeTheAddressResolvesHandsBackTheReceivesAndLeavesTheQueuePairAlone() {
        CompletableFuture<Void> release = stall();
        try (Connection connection = connect(toAcceptor())) {
            connection.post(receives().receive(1));
        }
        release.complete(null);
        client.awaitEnd(Reason.CLOSED);
        assertThat(client.flushed).containsExactly(1L);
        assertThat(qa.query().state()).isEqualTo(QueuePair.State.RESET);
    }

    @Test
    void aCallbackThatThrowsEndsOnlyItsOwnConnection() {
        RuntimeException bug = new IllegalStateException("a bug");
        Recorder withoutPair = new Recorder();
        manager.connect(
                toAcceptor(),
                _ -> {
                    throw bug;
                },
                withoutPair);
        assertThat(withoutPair.awaitEnd(Reason.LOCAL_FAILURE)).hasCause(bug);

        Recorder refused = new Recorder();
        QueuePair pair = a.newQueuePair();
        Acceptor broken = listen(1, PATIENCE, _ -> {
            throw bug;
        });
        manager.connect(ConnectSpec.to(broken.localAddress(), PATIENCE), _ -> pair, refused);
        refused.awaitEnd(Reason.REJECTED);

        Recorder failing = new Recorder() {
            @Override
            public void established(Connection connection, PrivateData data) {
                throw bug;
            }
        };
        connect(toAcceptor());
        nextRequest().accept(qb, PrivateData.NONE, failing);
        assertThat(failing.awaitEnd(Reason.LOCAL_FAILURE)).hasCause(bug);
        client.awaitEnd(Reason.DISCONNECTED);
    }

    @Test
    void requestsBeyondTheBacklogAreRejected() {
        acceptor = listen(1, PATIENCE, requests::add);
        connect(toAcceptor());
        ConnectionRequest first = nextRequest();
        Recorder second = new Recorder();
        QueuePair pair = a.newQueuePair();
        manager.connect(toAcceptor(), _ -> pair, second);
        second.awaitEnd(Reason.REJECTED);
        first.accept(qb, PrivateData.NONE, server);
        client.awaitEstablished();
    }

    @Test
    void queuePairsAreRebuiltInPlaceOverNewConnections() {
        for (int generation = 0; generation < 3; generation++) {
            Recorder active = new Recorder();
            Recorder passive = new Recorder();
            try (Connection _ = manager.connect(toAcceptor(), _ -> qa, active);
                    Connection _ = nextRequest().accept(qb, PrivateData.NONE, passive)) {
                active.awaitEstablished();
                passive.awaitEstablished();
                expectTraffic(qa, qb);
            }
            qa.toReset();
            qb.toReset();
        }
    }

    @Test
    void aTakenPortIsRefusedByName() {
        assertThatThrownBy(() -> manager.listen(acceptor.localAddress(), 1, PATIENCE, requests::add))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining(acceptor.localAddress().toString());
    }

    @Test
    void overIpv6TheSourceAddressPicksTheDevice() {
        try (var extra = Guest.ExtraDevice.add("six0", "rxe", "2001:db8::1");
                End end = new End(Guest.provider(extra.name()))) {
            acceptor = manager.listen(new InetSocketAddress(extra.address(), 0), 1, PATIENCE, requests::add);
            ConnectSpec spec = toAcceptor().withSource(extra.address());
            Recorder wrongDevice = new Recorder();
            manager.connect(spec, _ -> qa, wrongDevice);
            assertThat(wrongDevice.awaitEnd(Reason.LOCAL_FAILURE)).hasMessageContainingAll("six0", "rxe0");

            qa = end.newQueuePair();
            qb = end.newQueuePair();
            connect(spec);
            accept();
            qa.post(sends().write(1, 0, 0).flag(SIGNALLED));
            CompletionBatch batch = new CompletionBatch(1);
            until("a completion", () -> end.queue.poll(batch) == 1);
            assertThat(batch.status(0)).isEqualTo(Status.SUCCESS);
            manager.close();
        }
    }

    @Test
    void aClientOfRdmaCoreConnectsAndSends() throws IOException {
        String host = Guest.address().getHostAddress();
        String port = String.valueOf(acceptor.localAddress().getPort());
        Process rping = new ProcessBuilder("rping", "-c", "-a", host, "-p", port, "-C", "1").start();
        try {
            nextRequest()
                    .accept(qb, PrivateData.NONE, server)
                    .post(receives().receive(1).scatter(b.region, 0, 64));
            assertThat(expect(b, 1).length()).as("an address, a key and a size").isEqualTo(16);
        } finally {
            rping.destroyForcibly().onExit().join();
        }
        server.awaitEnd(Reason.DISCONNECTED);
    }
}
