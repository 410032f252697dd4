package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.cm.Connection;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionListener;
import io.reverbs.verbs.cm.ConnectionManager;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** An incoming request until it is answered or lapses. Answers come from any thread, and take effect on the loop's. */
final class CmRequest implements ConnectionRequest, CmLoop.Handler {
    private final CmLoop loop;
    private final CmId id;
    private final CmEvent request;
    private final InetSocketAddress remote;
    private final String device;
    private final long deadline;
    private final Runnable onSettled;
    private final AtomicBoolean answered = new AtomicBoolean();

    // Only the loop's thread touches these.
    private CmLoop.@Nullable Timer timer;
    private @Nullable ConnectionException lapse;

    CmRequest(CmLoop loop, CmId id, CmEvent request, long deadline, Runnable onSettled) {
        this.loop = loop;
        this.id = id;
        this.request = request;
        this.remote = id.remoteAddress();
        this.device = id.device();
        this.deadline = deadline;
        this.onSettled = onSettled;
    }

    void start() {
        loop.register(id, this);
        timer = loop.schedule(deadline, () -> refuse(PrivateData.NONE, Reason.TIMEOUT, null));
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public String device() {
        return device;
    }

    @Override
    public PrivateData privateData() {
        return request.data();
    }

    @Override
    public Connection accept(QueuePair queuePair, PrivateData reply, ConnectionListener listener) {
        NativeQueuePair pair = Resource.cast(NativeQueuePair.class, queuePair);
        answer(reply, ConnectionManager.MAX_ACCEPT_DATA);
        CmConnection connection = new CmConnection(
                loop, remote, new EarlyReceives(pair.spec.receiveDepth(), pair.spec.maxSegments()), listener);
        CmLoop.requireOpen(loop.submit(() -> {
            if (settle()) {
                connection.accept(id, request, pair, reply, deadline);
            } else {
                connection.end(Objects.requireNonNull(lapse));
            }
        }));
        return connection;
    }

    @Override
    public void reject(PrivateData reply) {
        answer(reply, ConnectionManager.MAX_REJECT_DATA);
        // A manager that refuses the task rejects the request itself.
        loop.submit(() -> refuse(reply, Reason.CLOSED, null));
    }

    @Override
    public void handle(CmEvent event) {
        ConnectionException failure = event.failure(remote);
        if (failure != null && settle()) {
            lapse = failure;
            loop.destroy(id);
        }
    }

    @Override
    public void abort(@Nullable RuntimeException failure) {
        refuse(PrivateData.NONE, failure == null ? Reason.CLOSED : Reason.LOCAL_FAILURE, failure);
    }

    private void answer(PrivateData reply, int limit) {
        reply.requireAtMost(limit);
        if (answered.getAndSet(true)) {
            throw new IllegalStateException("The request of " + remote + " has been answered already");
        }
    }

    private void refuse(PrivateData reply, Reason reason, @Nullable RuntimeException cause) {
        if (settle()) {
            String detail = remote + ": " + reason + " before its request was accepted";
            lapse = new ConnectionException(reason, detail, 0, PrivateData.NONE, cause);
            id.reject(reply);
            loop.destroy(id);
        }
    }

    /** Returns whether it was still open. */
    private boolean settle() {
        if (timer == null) {
            return false;
        }
        loop.cancel(timer);
        timer = null;
        onSettled.run();
        return true;
    }
}
