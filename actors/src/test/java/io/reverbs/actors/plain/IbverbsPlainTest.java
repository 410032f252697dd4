package io.reverbs.actors.plain;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.SessionStatus;
import io.reverbs.actors.plain.End.Completion;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionHandler;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("softroce")
class IbverbsPlainTest extends PlainContract {
    private static final Duration PATIENCE = Duration.ofSeconds(100);

    @Override
    protected String provider() {
        var problem = new IbverbsProvider(ReverbsSettings.defaults().ibverbs())
                .survey()
                .problem();
        assumeTrue(problem.isEmpty(), () -> problem.orElseThrow().getMessage());
        return "provider = ibverbs";
    }

    private static InetSocketAddress own(int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(System.getenv("SOFTROCE_ADDRESS")), port);
    }

    private static PrivateData data(int value) {
        return PrivateData.of(new byte[] {(byte) value});
    }

    private ConnectSpec toListener(Consumer<ConnectionRequest> requests) {
        Acceptor acceptor = await(PlainConnections.of(there).listen(own(0), 1, requests));
        return ConnectSpec.to(acceptor.localAddress(), PATIENCE);
    }

    private void assertRejected(ConnectSpec spec) {
        assertThatThrownBy(() -> await(a.connection.connect(spec)))
                .isInstanceOfSatisfying(
                        ConnectionException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(Reason.REJECTED));
    }

    @Test
    void rdmaCmCarriesPrivateDataAndTellsOfADisconnect() {
        CompletableFuture<ConnectionRequest> request = new CompletableFuture<>();
        b.receive(1);
        b.receive(2);
        CompletionStage<PrivateData> reply =
                a.connection.connect(toListener(request::complete).withPrivateData(data(7)));
        assertThat(await(request).privateData().toBytes()).startsWith(7);
        await(b.connection.accept(await(request), data(9)));
        assertThat(await(reply).toBytes()).startsWith(9);

        a.send(3, 5);
        assertThat(b.next()).isEqualTo(new Completion(1, Status.SUCCESS, 5));
        a.connection.close();
        assertThat(b.rest()).extracting(Completion::status).containsExactly(Status.FLUSHED);
        assertThat(b.awaitEnd()).isEqualTo(Reason.DISCONNECTED);
    }

    @Test
    void aRejectionEndsItAndHandsBackItsReceives() {
        a.receive(1);
        assertRejected(toListener(request -> request.reject(data(5))));
        assertThat(await(a.connection.whenClosed()).privateData().toBytes()).startsWith(5);
        assertThat(a.rest()).extracting(Completion::status).containsExactly(Status.FLUSHED);
    }

    @Test
    void theListenerOfSessionsRejectsWhoeverHasNoTokenAndNeedsItsPort() {
        String settings = "pairing = rdma-cm, ibverbs.rdma-cm-port = 7600";
        engine(settings);
        assertRejected(ConnectSpec.to(own(7600), PATIENCE).withPrivateData(PrivateData.of(new byte[8])));
        assertThatThrownBy(() -> engine(settings)).hasMessageContaining("reverbs.ibverbs.rdma-cm-port");
    }

    @Test
    void twoHundredConnectsToNobodyFailByTheirDeadlineAndDisturbNoSession() {
        Engine client = engine("pairing = rdma-cm");
        Engine server = engine("pairing = rdma-cm");
        server.bind("echo", _ -> new SessionHandler() {
            @Override
            public void onRequest(LoopSession loop, long id, Message request) {
                loop.reply(id, request);
            }
        });
        Session session = await(client.connect(server.address(), "echo"));
        Runnable echo = () -> assertThat(
                        await(session.request(Payload.of(new byte[] {1}))).toArray())
                .containsExactly(1);
        echo.run();
        List<PlainConnection> connections = Stream.generate(
                        () -> await(PlainConnections.of(client).open(PlainSpec.of(1, 1))))
                .limit(200)
                .toList();
        Duration timeout = Duration.ofSeconds(5);
        ConnectSpec toNobody =
                ConnectSpec.to(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.99"), 7471), timeout);

        long start = System.nanoTime();
        List<CompletableFuture<PrivateData>> connects = connections.stream()
                .map(connection -> connection.connect(toNobody).toCompletableFuture())
                .toList();
        assertThat(connects).noneMatch(CompletableFuture::isDone);
        do {
            echo.run();
        } while (!connects.stream().allMatch(CompletableFuture::isDone));

        // The kernel's own timers would take more than a minute.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(timeout.plusSeconds(30));
        assertThat(connects)
                .allSatisfy(connect -> assertThat(connect.exceptionNow())
                        .isInstanceOfSatisfying(
                                ConnectionException.class,
                                failure -> assertThat(failure.reason()).isIn(Reason.ADDRESS, Reason.TIMEOUT)));
        assertThat(await(session.status()).lanes()).containsExactly(new SessionStatus.Lane(0, true));
        connections.forEach(connection -> await(connection.whenClosed()));
        assertThat(client.stats().queuePairs()).isOne();
    }
}
