package io.reverbs.verbs.soft.internal.core;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.soft.internal.wire.Header;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair's states and queues. Everything in it belongs to its channel's lock. */
public final class SoftQueuePair implements QueuePair {
    private static final Comparator<QueuePairAddress> DIALLING_ORDER = Comparator.comparingInt(QueuePairAddress::number)
            .thenComparingInt(address -> address.path().lid())
            .thenComparingLong(address -> address.path().gid().low())
            .thenComparingLong(address -> address.path().gid().high());

    final SoftDomain domain;
    final SoftChannel channel;
    final SoftCompletionQueue completions;
    final QueuePairSettings settings;
    final SendQueue sends;
    final ReceiveQueue receives;

    private final Lifetime lifetime = new Lifetime("queue pair");
    private final List<Lifetime> dependencies;
    private final boolean sharesReceives;
    private final int number;

    private State state = State.RESET;
    /** Null in RESET. */
    private @Nullable Connection connection;

    private long lastPeerToken;

    SoftQueuePair(
            SoftDomain domain,
            QueuePairSpec spec,
            SoftCompletionQueue completions,
            ReceiveQueue receives,
            List<Lifetime> dependencies) {
        Lifetime.retainAll(dependencies);
        this.dependencies = dependencies;
        this.domain = domain;
        this.channel = completions.channel;
        this.completions = completions;
        this.settings = spec.settings();
        this.receives = receives;
        this.sharesReceives = spec.sharedReceives() != null;
        this.number = domain.device.takeNumber();
        this.sends = new SendQueue(this, settings.sendDepth(), spec.maxSegments());
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public int maxInlineBytes() {
        return Limits.INLINE_BYTES;
    }

    @Override
    public boolean postsCheaply() {
        Connection current = connection; // Only a hint, so it takes no lock.
        return current != null && current.medium().equals("shm");
    }

    /** What carries its packets now, or {@code none}. */
    public String medium() {
        channel.enter();
        try {
            return connection == null ? "none" : connection.medium();
        } finally {
            channel.leave();
        }
    }

    @Override
    public QueuePairAddress toInit(int psn) {
        QueuePairAddress address = new QueuePairAddress(
                domain.device.path(),
                number,
                psn & Header.SEQUENCE_MASK,
                Limits.READ_DEPTH,
                domain.device.wire.random() | 1);
        move(State.RESET, State.INIT, () -> connection = new Connection(this, address));
        return address;
    }

    @Override
    public void toReadyToReceive(QueuePairAddress remote) {
        Limits.check("Connecting a queue pair", "the peer's number", remote.number(), 0, Header.SEQUENCE_MASK);
        Limits.check("Connecting a queue pair", "the peer's port", remote.path().lid(), 0, 0xffff);
        move(State.INIT, State.READY_TO_RECEIVE, () -> {
            int order = DIALLING_ORDER.compare(connection().local, remote);
            if (order == 0) {
                throw new VerbsException(
                        "Connecting a queue pair", VerbsException.EOPNOTSUPP, "it cannot be its own peer");
            }
            // A peer that has not been rebuilt since the last link does not know the new token, so it cannot dial.
            connection().connect(remote, order < 0 || remote.token() == lastPeerToken);
        });
    }

    @Override
    public void toReadyToSend() {
        move(State.READY_TO_RECEIVE, State.READY_TO_SEND, () -> {});
    }

    @Override
    public void toError() {
        channel.locked(() -> {
            lifetime.checkOpen();
            if (state == State.RESET) {
                throw illegalMove(State.ERROR);
            }
            fail();
        });
    }

    @Override
    public void toReset() {
        channel.locked(() -> {
            lifetime.checkOpen();
            reset();
        });
    }

    @Override
    public Attributes query() {
        channel.enter();
        try {
            lifetime.checkOpen();
            Connection current = connection;
            QueuePairAddress remote = current == null ? null : current.remote();
            if (current == null || remote == null) {
                return new Attributes(state, 0, 0, 0, 0, 0, 0, 0, 0);
            }
            return new Attributes(
                    state,
                    remote.number(),
                    current.requester.nextPsn(),
                    current.responder.expectedPsn(),
                    Math.min(current.local.path().mtu(), remote.path().mtu()),
                    settings.ackTimeout(),
                    settings.retryCount(),
                    settings.rnrRetry(),
                    settings.minRnrTimer());
        } finally {
            channel.leave();
        }
    }

    @Override
    public void post(SendBatch batch) {
        channel.enter();
        try {
            lifetime.checkOpen();
            if (state != State.READY_TO_SEND && state != State.ERROR) {
                throw new PostException(SendQueue.POST, VerbsException.EINVAL, "the queue pair is in " + state, 0);
            }
            enqueue(batch, connection());
        } finally {
            channel.leave();
        }
    }

    @Override
    public void post(ReceiveBatch batch) {
        channel.enter();
        try {
            lifetime.checkOpen();
            if (sharesReceives || state == State.RESET) {
                String reason = sharesReceives ? "uses a shared receive queue" : "is in RESET";
                throw new PostException(ReceiveQueue.POST, VerbsException.EINVAL, "the queue pair " + reason, 0);
            }
            receives.post(batch);
        } finally {
            if (state == State.ERROR) {
                flushReceives();
            }
            channel.leave();
        }
    }

    @Override
    public void close() {
        channel.locked(() -> {
            if (lifetime.close()) {
                reset();
                domain.device.returnNumber(number);
                dependencies.forEach(Lifetime::release);
            }
        });
    }

    void onEstablished(QueuePairAddress remote) {
        lastPeerToken = remote.token();
    }

    void failOldestSend(Status status) {
        sends.endOldest(status);
        fail();
    }

    /** Fails for a reason that no send's completion tells. */
    void failUnasked() {
        domain.device.raise(DeviceEvent.Kind.QUEUE_PAIR_ERROR, number);
        fail();
    }

    private void enqueue(SendBatch batch, Connection current) {
        try {
            for (int i = 0; i < batch.size(); i++) {
                current.requester.onPosted(sends.add(batch, i));
            }
        } finally {
            if (state == State.ERROR) {
                sends.flush();
            } else {
                current.transmit();
            }
        }
    }

    private void move(State from, State to, Runnable action) {
        channel.locked(() -> {
            lifetime.checkOpen();
            if (state != from) {
                throw illegalMove(to);
            }
            action.run();
            state = to;
        });
    }

    private VerbsException illegalMove(State to) {
        return Limits.invalid("Moving a queue pair to " + to, "it is in " + state);
    }

    private void fail() {
        if (state != State.ERROR) {
            state = State.ERROR;
            connection().stop();
            sends.flush();
            connection().responder.failReceive(Status.FLUSHED);
            flushReceives();
            if (sharesReceives) {
                domain.device.raise(DeviceEvent.Kind.LAST_RECEIVE_TAKEN, number);
            }
        }
    }

    private void flushReceives() {
        if (!sharesReceives) {
            ReceiveQueue.Receive receive = new ReceiveQueue.Receive(1);
            while (receives.take(receive)) {
                completions.addReceive(receive.id, Status.FLUSHED, number, 0, false, 0);
            }
        }
    }

    private void reset() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
        sends.clear();
        if (!sharesReceives) {
            receives.clear();
        }
        state = State.RESET;
    }

    private Connection connection() {
        return Objects.requireNonNull(connection);
    }
}
