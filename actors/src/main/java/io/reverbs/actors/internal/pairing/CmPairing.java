package io.reverbs.actors.internal.pairing;

import static java.util.Objects.requireNonNull;

import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.Connection;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionListener;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Each generation is a new rdma_cm connection on a new queue pair, made by the end that opened the session.
 *
 * <p>An offer holds the {@link Door}'s IP address and port in place of a GID and LID, and a fresh token. Each end sends
 * the other's token as private data, which shows that it is the one that the offer was made to.
 */
final class CmPairing implements Pairing {
    private final Door door;
    private final boolean outgoing;
    private final RandomGenerator random;
    private @Nullable Offer current;

    CmPairing(Door door, boolean outgoing, RandomGenerator random) {
        this.door = door;
        this.outgoing = outgoing;
        this.random = random;
    }

    @Override
    public boolean reusesQueuePairs() {
        return false;
    }

    /** iWARP demands it. It costs half a round trip, and keeps every device on the one path. */
    @Override
    public boolean hearsFirst() {
        return !outgoing;
    }

    @Override
    public QueuePairAddress offer(QueuePair queuePair, int psn) {
        QueuePairAddress own = queuePair.toInit(psn);
        Offer offer = new Offer(door.openOn(own.path()), random.nextLong());
        current = offer;
        if (!outgoing) {
            door.expect(offer.token, offer::onRequest);
        }
        Path path = new Path(
                Gid.of(offer.local.getAddress().getAddress()),
                offer.local.getPort(),
                own.path().mtu());
        return new QueuePairAddress(path, own.number(), psn, own.readDepth(), offer.token);
    }

    @Override
    public void connect(QueuePair queuePair, QueuePairAddress remote, Listener listener) {
        Offer offer = requireNonNull(current);
        PrivateData proof = Door.encode(remote.token());
        ConnectionListener relay = new Relay(offer.token, listener);
        if (outgoing) {
            InetSocketAddress peer = new InetSocketAddress(
                    remote.path().gid().toInetAddress(), remote.path().lid());
            ConnectSpec spec = ConnectSpec.to(peer, door.timeout)
                    .withSource(offer.local.getAddress())
                    .withPrivateData(proof)
                    .withEarlyReceives(0, 1);
            offer.hold(door.manager.connect(spec, _ -> queuePair, relay));
        } else {
            offer.answerWith(request -> request.accept(queuePair, proof, relay));
        }
    }

    @Override
    public void withdraw() {
        if (current != null) {
            door.forget(current.token);
            current.withdraw();
            current = null;
        }
    }

    /** The peer's request and the peer's offer come in either order, on different threads. The later one accepts. */
    private static final class Offer {
        final InetSocketAddress local;
        final long token;

        private @Nullable ConnectionRequest request;
        private @Nullable Function<ConnectionRequest, Connection> answer;
        private @Nullable Connection connection;
        private boolean withdrawn;

        Offer(InetSocketAddress local, long token) {
            this.local = local;
            this.token = token;
        }

        synchronized void hold(Connection made) {
            connection = made;
        }

        synchronized void onRequest(ConnectionRequest arrived) {
            request = arrived;
            settle();
        }

        synchronized void answerWith(Function<ConnectionRequest, Connection> accept) {
            answer = accept;
            settle();
        }

        synchronized void withdraw() {
            withdrawn = true;
            settle();
            if (connection != null) {
                connection.close();
            }
        }

        private void settle() {
            ConnectionRequest waiting = request;
            if (waiting != null && withdrawn) {
                request = null;
                waiting.reject(PrivateData.NONE);
            } else if (waiting != null && answer != null) {
                request = null;
                connection = answer.apply(waiting);
            }
        }
    }

    /** The manager's thread owns it. */
    private static final class Relay implements ConnectionListener {
        private final long token;
        private final Listener listener;
        private boolean connected;

        Relay(long token, Listener listener) {
            this.token = token;
            this.listener = listener;
        }

        @Override
        public void established(Connection connection, PrivateData peerData) {
            if (Door.decode(peerData).stream().noneMatch(shown -> shown == token)) {
                throw new IllegalStateException("whoever answered does not know the lane's token");
            }
            connected = true;
            listener.connected();
        }

        @Override
        public void ended(ConnectionException cause, List<Long> flushedReceives) {
            if (!connected) {
                listener.failed(cause);
            } else if (cause.reason() != ConnectionException.Reason.CLOSED) {
                listener.lost();
            }
        }
    }
}
