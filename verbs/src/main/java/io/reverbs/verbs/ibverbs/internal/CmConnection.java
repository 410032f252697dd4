package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.Connection;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionListener;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, from either side. The loop's thread drives it. Other threads only post and close, and the lock
 * settles who may still touch the queue pair; no callback runs under it.
 */
final class CmConnection implements Connection, CmLoop.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(CmConnection.class);

    private final CmLoop loop;
    private final InetSocketAddress remote;
    private final EarlyReceives early;
    private final ConnectionListener listener;

    // Guarded by the lock. Once there is a cause, the queue pair is its owner's alone.
    private @Nullable NativeQueuePair pair;
    private @Nullable ConnectionException cause;
    /** Set once the early receives are posted, so that later ones need no lock. */
    private volatile @Nullable QueuePair receiver;

    // Only the loop's thread touches these.
    private @Nullable CmId id;
    private CmLoop.@Nullable Timer timer;
    private Consumer<CmEvent> progress = _ -> {};
    private String stage = "resolving its address";
    private boolean established;
    private boolean reported;

    CmConnection(CmLoop loop, InetSocketAddress remote, EarlyReceives early, ConnectionListener listener) {
        this.loop = loop;
        this.remote = remote;
        this.early = early;
        this.listener = listener;
    }

    void connect(ConnectSpec spec, Function<String, QueuePair> factory, long deadline) {
        attempt(Reason.LOCAL_FAILURE, () -> {
            CmId active = loop.createId();
            adopt(active, deadline);
            progress = event -> advance(event, active, spec, factory, deadline);
            attempt(Reason.ADDRESS, () -> active.resolveAddress(spec.source(), remote, loop.millisUntil(deadline)));
        });
    }

    private void advance(
            CmEvent event, CmId active, ConnectSpec spec, Function<String, QueuePair> factory, long deadline) {
        switch (event.type()) {
            case Abi.RDMA_CM_EVENT_ADDR_RESOLVED -> {
                attach(active, Resource.cast(NativeQueuePair.class, factory.apply(active.device())));
                stage = "resolving its route";
                attempt(Reason.ROUTE, () -> active.resolveRoute(loop.millisUntil(deadline)));
            }
            case Abi.RDMA_CM_EVENT_ROUTE_RESOLVED -> {
                stage = "waiting for its answer";
                requestConnection(active, spec.privateData());
            }
            case Abi.RDMA_CM_EVENT_CONNECT_RESPONSE -> {
                withPair(attached -> active.establish(attached, event));
                onEstablished(event.data());
            }
            case Abi.RDMA_CM_EVENT_ESTABLISHED -> onEstablished(event.data());
            default -> {}
        }
    }

    /** Software iWARP opens its TCP connection inside the call, so the peer's refusal arrives as an error code. */
    private void requestConnection(CmId active, PrivateData data) {
        try {
            withPair(attached -> active.connect(attached, data));
        } catch (VerbsException e) {
            Reason reason = switch (e.errno()) {
                case Abi.ECONNREFUSED -> Reason.REJECTED;
                case Abi.ENETUNREACH, Abi.EHOSTUNREACH, Abi.ETIMEDOUT -> Reason.UNREACHABLE;
                default -> Reason.LOCAL_FAILURE;
            };
            end(failure(reason, Libc.describe(e.errno()), e));
        }
    }

    void accept(CmId passive, CmEvent request, NativeQueuePair queuePair, PrivateData reply, long deadline) {
        adopt(passive, deadline);
        stage = "waiting for it to confirm";
        progress = event -> {
            if (event.type() == Abi.RDMA_CM_EVENT_ESTABLISHED) {
                onEstablished(request.data());
            }
        };
        attempt(Reason.LOCAL_FAILURE, () -> {
            attach(passive, queuePair);
            withPair(attached -> passive.accept(attached, request, reply));
        });
    }

    @Override
    public void handle(CmEvent event) {
        ConnectionException failure = event.failure(remote);
        if (failure != null) {
            end(failure);
        } else {
            attempt(Reason.LOCAL_FAILURE, () -> progress.accept(event));
        }
    }

    @Override
    public void abort(@Nullable RuntimeException failure) {
        end(failure == null ? closedHere() : failure(Reason.LOCAL_FAILURE, "the connection manager failed", failure));
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public void post(ReceiveBatch batch) {
        QueuePair ready = receiver;
        if (ready != null) {
            ready.post(batch);
        } else {
            postEarly(batch);
        }
    }

    private synchronized void postEarly(ReceiveBatch batch) {
        QueuePair ready = receiver;
        if (ready != null) {
            ready.post(batch);
        } else if (cause != null) {
            throw new PostException(
                    "Posting a receive", Abi.ENOTCONN, "the connection has ended: " + cause.reason(), 0);
        } else {
            early.add(batch);
        }
    }

    @Override
    public void close() {
        ConnectionException first = letGo(closedHere());
        // A manager that refuses the task ends this connection itself.
        loop.submit(() -> end(first));
    }

    /** Ends it for the first cause given, and tells the listener once. */
    void end(ConnectionException why) {
        ConnectionException first = letGo(why);
        if (reported) {
            return;
        }
        reported = true;
        stopTimer();
        if (id != null) {
            if (established) {
                id.disconnect();
            }
            loop.destroy(id);
        }
        try {
            listener.ended(first, early.unposted());
        } catch (RuntimeException e) {
            LOG.error("The listener of the connection to {} failed", remote, e);
        }
    }

    private void adopt(CmId adopted, long deadline) {
        id = adopted;
        loop.register(adopted, this);
        timer = loop.schedule(deadline, () -> end(failure(Reason.TIMEOUT, "time ran out while " + stage, null)));
    }

    private synchronized void attach(CmId on, NativeQueuePair queuePair) {
        if (cause == null) {
            on.toInit(queuePair);
            pair = queuePair;
            early.postTo(queuePair);
            receiver = queuePair;
        }
    }

    private synchronized void withPair(Consumer<NativeQueuePair> step) {
        if (pair != null) {
            step.accept(pair);
        }
    }

    private void onEstablished(PrivateData peerData) {
        withPair(NativeQueuePair::markConnected);
        if (isLive()) {
            established = true;
            stopTimer();
            listener.established(this, peerData);
        }
    }

    private void stopTimer() {
        if (timer != null) {
            loop.cancel(timer);
        }
    }

    private synchronized boolean isLive() {
        return cause == null;
    }

    /** Records the first cause and returns it, and leaves the queue pair flushing. */
    private synchronized ConnectionException letGo(ConnectionException why) {
        if (cause != null) {
            return cause;
        }
        cause = why;
        if (pair != null) {
            try {
                pair.abandon();
            } catch (VerbsException e) {
                why.addSuppressed(e);
            }
            pair = null;
        }
        return why;
    }

    private void attempt(Reason ifItFails, Runnable step) {
        try {
            if (isLive()) {
                step.run();
            } else {
                end(closedHere());
            }
        } catch (RuntimeException | AssertionError e) {
            end(failure(ifItFails, String.valueOf(e.getMessage()), e));
        }
    }

    private ConnectionException closedHere() {
        return failure(Reason.CLOSED, "closed at this end", null);
    }

    private ConnectionException failure(Reason reason, String detail, @Nullable Throwable thrown) {
        int status = thrown instanceof VerbsException refused ? -refused.errno() : 0;
        return new ConnectionException(
                reason, remote + ": " + reason + " (" + detail + ")", status, PrivateData.NONE, thrown);
    }
}
