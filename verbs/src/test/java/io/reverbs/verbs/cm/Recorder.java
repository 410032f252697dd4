package io.reverbs.verbs.cm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A listener that keeps what it hears. */
class Recorder implements ConnectionListener {
    private final CompletableFuture<PrivateData> peerData = new CompletableFuture<>();
    final CompletableFuture<ConnectionException> end = new CompletableFuture<>();
    final AtomicInteger ends = new AtomicInteger();
    volatile List<Long> flushed;

    @Override
    public void established(Connection connection, PrivateData data) {
        peerData.complete(data);
    }

    @Override
    public void ended(ConnectionException cause, List<Long> flushedReceives) {
        flushed = flushedReceives;
        ends.incrementAndGet();
        peerData.completeExceptionally(cause);
        end.complete(cause);
    }

    byte[] awaitEstablished() {
        return peerData.orTimeout(30, TimeUnit.SECONDS).join().toBytes();
    }

    ConnectionException awaitEnd(ConnectionException.Reason... reasons) {
        ConnectionException cause = end.orTimeout(30, TimeUnit.SECONDS).join();
        assertThat(cause.reason()).as(cause.getMessage()).isIn((Object[]) reasons);
        return cause;
    }
}
