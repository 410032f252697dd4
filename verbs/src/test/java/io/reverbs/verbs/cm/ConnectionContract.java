package io.reverbs.verbs.cm;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What holds on RoCE and on iWARP alike. */
abstract class ConnectionContract extends Managed {
    ConnectionContract(Supplier<Provider> providers) {
        super(providers);
    }

    @Test
    void queuePairsAlreadyInInitConnectWithTheLargestPrivateData() {
        qa.toInit(1);
        qb.toInit(2);
        connect(toAcceptor().withPrivateData(data(ConnectionManager.MAX_CONNECT_DATA)));
        ConnectionRequest request = nextRequest();
        assertThat(request.device()).isEqualTo(b.device.name());
        assertThat(request.remoteAddress().getAddress())
                .isEqualTo(a.device.path().gid().toInetAddress());
        assertThat(request.privateData().toBytes())
                .isEqualTo(data(ConnectionManager.MAX_CONNECT_DATA).toBytes());
        request.accept(qb, data(ConnectionManager.MAX_ACCEPT_DATA), server);
        assertThatIllegalStateException().isThrownBy(() -> request.reject(PrivateData.NONE));
        assertThat(client.awaitEstablished())
                .isEqualTo(data(ConnectionManager.MAX_ACCEPT_DATA).toBytes());
        assertThat(server.awaitEstablished()).isEqualTo(request.privateData().toBytes());
        expectTraffic(qa, qb);

        byte[] bytes = a.fill(0, 10_000);
        qb.post(sends().read(1, a.address(0), a.key())
                .local(b.region, 0, 10_000)
                .flag(SIGNALLED));
        expect(b, 1);
        assertThat(b.bytes(0, 10_000)).isEqualTo(bytes);
    }

    @Test
    void theQueuePairIsAskedForOnceAndEarlyReceivesArePostedInOrder() {
        List<String> asked = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> release = stall();
        ConnectSpec spec =
                toAcceptor().withSource(a.device.path().gid().toInetAddress()).withEarlyReceives(2, 2);
        Connection connection = manager.connect(
                spec,
                device -> {
                    asked.add(device);
                    return qa;
                },
                client);
        connection.post(receives()
                .receive(1)
                .scatter(a.region, 0, 3)
                .scatter(a.region, 100, 5)
                .receive(2)
                .scatter(a.region, 200, 1));
        release.complete(null);
        accept();
        connection.post(receives().receive(3).scatter(a.region, 200, 1));
        expectTraffic(qa, qb);
        byte[] message = b.fill(0, 8);
        qb.post(sends().send(4).local(b.region, 0, 8).send(5).send(6));
        LongStream.of(1, 2, 3).forEach(id -> expect(a, id));
        assertThat(a.bytes(100, 5)).isEqualTo(Arrays.copyOfRange(message, 3, 8));
        assertThat(asked).containsExactly(a.device.name());
    }

    @Test
    void aCloseReachesThePeerAndFlushesBothEnds() {
        Connection connection = connect(toAcceptor());
        accept().post(receives().receive(1).scatter(b.region, 0, 1));
        connection.post(receives().receive(2).scatter(a.region, 200, 1));
        connection.close();
        connection.close();
        assertThat(qa.query().state()).isEqualTo(QueuePair.State.ERROR);
        client.awaitEnd(Reason.CLOSED);
        server.awaitEnd(Reason.DISCONNECTED);
        expect(a, 2, Status.FLUSHED);
        expect(b, 1, Status.FLUSHED);
        assertThat(client.flushed).isEmpty();
    }

    @Test
    void aRejectionCarriesItsPrivateData() {
        connect(toAcceptor());
        nextRequest().reject(data(ConnectionManager.MAX_REJECT_DATA));
        assertThat(client.awaitEnd(Reason.REJECTED).privateData().toBytes())
                .isEqualTo(data(ConnectionManager.MAX_REJECT_DATA).toBytes());
    }

    @Test
    void aPortWhereNobodyListensRejects() {
        acceptor.close();
        acceptor.close();
        assertThat(acceptor.whenClosed()).isCompleted();
        connect(toAcceptor());
        assertThat(client.awaitEnd(Reason.REJECTED).status()).isNotZero();
    }

    @Test
    void aRequestThatIsNotAnsweredLapses() {
        acceptor = listen(1, Duration.ofMillis(200), requests::add);
        connect(toAcceptor());
        client.awaitEnd(Reason.REJECTED);
        requests.remove().accept(qb, PrivateData.NONE, server);
        server.awaitEnd(Reason.TIMEOUT);
    }

    @Test
    void aClientThatIsNotAnsweredEndsByItsDeadline() {
        connect(ConnectSpec.to(acceptor.localAddress(), Duration.ofSeconds(1)));
        assertThat(client.awaitEnd(Reason.TIMEOUT)).hasMessageContaining("waiting for its answer");
    }

    @Test
    void closingTheManagerEndsEverything() {
        connect(toAcceptor());
        accept();
        manager.close();
        assertThat(List.of(client.end, server.end, acceptor.whenClosed().toCompletableFuture()))
                .allMatch(CompletableFuture::isDone);
        client.awaitEnd(Reason.CLOSED);
        acceptor.close();
        assertThatIllegalStateException().isThrownBy(() -> connect(toAcceptor()));
    }
}
