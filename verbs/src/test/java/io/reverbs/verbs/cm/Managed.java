package io.reverbs.verbs.cm;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.TwoEnds;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Two ends and a manager: b listens, a connects. */
abstract class Managed extends TwoEnds {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    final BlockingQueue<ConnectionRequest> requests = new LinkedBlockingQueue<>();
    final Recorder client = new Recorder();
    final Recorder server = new Recorder();
    ConnectionManager manager;
    Acceptor acceptor;

    Managed(Supplier<Provider> providers) {
        super(providers);
    }

    @BeforeEach
    void listen() {
        manager = ConnectionManager.open();
        qa = a.newQueuePair(new QueuePairSettings(End.DEPTH, 17, 5, 6, 13));
        qb = b.newQueuePair(new QueuePairSettings(End.DEPTH, 16, 4, 7, 14));
        acceptor = listen(8, PATIENCE, requests::add);
    }

    @AfterEach
    void closeManager() {
        manager.close();
        assertThat(List.of(client, server)).allMatch(listener -> listener.ends.get() <= 1);
    }

    Acceptor listen(int backlog, Duration timeout, Consumer<ConnectionRequest> handler) {
        InetAddress local = b.device.path().gid().toInetAddress();
        return manager.listen(new InetSocketAddress(local, 0), backlog, timeout, handler);
    }

    ConnectSpec toAcceptor() {
        return ConnectSpec.to(acceptor.localAddress(), PATIENCE);
    }

    Connection connect(ConnectSpec spec) {
        return manager.connect(spec, _ -> qa, client);
    }

    ConnectionRequest nextRequest() {
        until("a request", () -> !requests.isEmpty() || client.end.isDone());
        assertThat(requests).as("the client's end: %s", client.end.getNow(null)).isNotEmpty();
        return requests.remove();
    }

    Connection accept() {
        Connection accepted = nextRequest().accept(qb, PrivateData.NONE, server);
        client.awaitEstablished();
        server.awaitEstablished();
        return accepted;
    }

    static PrivateData data(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return PrivateData.of(bytes);
    }

    /** Holds up the manager's thread until the result is completed. */
    CompletableFuture<Void> stall() {
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        Function<String, QueuePair> waiting = _ -> {
            stalled.complete(null);
            release.orTimeout(60, TimeUnit.SECONDS).join();
            throw new IllegalStateException("released");
        };
        manager.connect(toAcceptor(), waiting, new Recorder());
        stalled.join();
        return release;
    }
}
