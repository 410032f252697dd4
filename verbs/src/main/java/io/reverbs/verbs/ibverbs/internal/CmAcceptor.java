package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listening id. Only the loop's thread changes it. */
final class CmAcceptor implements Acceptor, CmLoop.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(CmAcceptor.class);

    private final CmLoop loop;
    private final CmId id;
    private final InetSocketAddress local;
    private final int backlog;
    private final Duration timeout;
    private final Consumer<ConnectionRequest> requests;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private int unanswered;

    private CmAcceptor(CmLoop loop, CmId id, int backlog, Duration timeout, Consumer<ConnectionRequest> requests) {
        this.loop = loop;
        this.id = id;
        this.local = id.localAddress();
        this.backlog = backlog;
        this.timeout = timeout;
        this.requests = requests;
    }

    static CmAcceptor listen(
            CmLoop loop,
            InetSocketAddress address,
            int backlog,
            Duration timeout,
            Consumer<ConnectionRequest> requests) {
        CmId id = loop.createId();
        try {
            id.listen(address, backlog);
        } catch (VerbsException e) {
            id.close();
            throw new VerbsException(
                    "Listening on " + address,
                    e.errno(),
                    Libc.describe(e.errno()) + "; it takes a free port on the address of an RDMA device");
        }
        CmAcceptor acceptor = new CmAcceptor(loop, id, backlog, timeout, requests);
        loop.register(id, acceptor);
        return acceptor;
    }

    @Override
    public void handle(CmEvent event) {
        if (event.type() == Abi.RDMA_CM_EVENT_CONNECT_REQUEST) {
            offer(new CmId(loop.cm, event.id()), event);
        } else if (event.type() == Abi.RDMA_CM_EVENT_DEVICE_REMOVAL) {
            abort(event.failure(local));
        }
    }

    private void offer(CmId passive, CmEvent event) {
        if (unanswered == backlog) {
            passive.reject(PrivateData.NONE);
            passive.close();
            return;
        }
        unanswered++;
        CmRequest request = new CmRequest(loop, passive, event, loop.deadlineAfter(timeout), () -> unanswered--);
        request.start();
        try {
            requests.accept(request);
        } catch (RuntimeException | AssertionError e) {
            LOG.error("Handling the connection request of {} failed", request.remoteAddress(), e);
            request.abort(new IllegalStateException("The handler of the request failed", e));
        }
    }

    @Override
    public void abort(@Nullable RuntimeException failure) {
        loop.destroy(id);
        if (failure == null) {
            closed.complete(null);
        } else {
            closed.completeExceptionally(failure);
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public CompletionStage<Void> whenClosed() {
        return closed.minimalCompletionStage();
    }

    @Override
    public void close() {
        if (loop.isCurrent()) {
            abort(null);
        } else if (loop.submit(() -> abort(null))) {
            closed.exceptionally(_ -> null).join();
        }
    }
}
