package io.reverbs.actors.internal.plain;

import static io.reverbs.verbs.QueuePairAddress.PSN_RANGE;

import io.reverbs.actors.plain.PlainSpec;
import io.reverbs.config.QueuePairSettings;
import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.loop.Cleanup;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.Connection;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionListener;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A plain connection's resources. Every method blocks, and belongs to the step that is running. */
final class PlainQueuePair {
    /** Each work queue keeps a place for the marker that ends its drain. */
    private static final int MARKER = 1;

    final CompletionQueue completions;
    final QueuePair queuePair;
    final QueuePairAddress address;
    final Regions regions;

    private final Site site;
    private final ArrayDeque<Runnable> closers = new ArrayDeque<>();
    private final CompletableFuture<ConnectionException> managersVerdict = new CompletableFuture<>();
    private @Nullable Connection connection;
    private boolean connected;

    /** Leaves nothing open if it throws. */
    PlainQueuePair(Site site, PlainSpec spec) {
        this.site = site;
        check(spec, site.device());
        int sends = spec.sendDepth() + MARKER;
        int receives = spec.receiveDepth() + MARKER;
        try {
            ProtectionDomain domain = site.device().allocateDomain();
            closers.push(domain::close);
            regions = new Regions(domain);
            closers.push(regions::close);
            completions = site.channel().createQueue(sends + receives);
            closers.push(completions::close);
            QueuePairSettings timers = site.settings().queuePair();
            QueuePairSettings settings = new QueuePairSettings(
                    sends, timers.ackTimeout(), timers.retryCount(), timers.rnrRetry(), timers.minRnrTimer());
            queuePair = domain.createQueuePair(
                    new QueuePairSpec(completions, null, receives, spec.maxSegments(), settings));
            closers.push(queuePair::close);
            address = queuePair.toInit(site.loop().random().nextInt(PSN_RANGE));
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    void connect(QueuePairAddress remote) {
        once(() -> {
            queuePair.toReadyToReceive(remote);
            queuePair.toReadyToSend();
        });
    }

    /** The two consumers run on the manager's thread. */
    void connect(ConnectSpec spec, Consumer<PrivateData> established, Consumer<ConnectionException> ended) {
        once(() -> connection = site.pairings().manager().connect(spec, _ -> queuePair, listener(established, ended)));
    }

    void accept(
            ConnectionRequest request,
            PrivateData reply,
            Consumer<PrivateData> established,
            Consumer<ConnectionException> ended) {
        once(() -> connection = request.accept(queuePair, reply, listener(established, ended)));
    }

    /** Returns why rdma_cm had ended the connection already, if it had. */
    Optional<ConnectionException> disconnect() {
        if (connection == null) {
            return Optional.empty();
        }
        connection.close();
        return Optional.of(managersVerdict.join()).filter(verdict -> verdict.reason() != Reason.CLOSED);
    }

    /** Posts a marker behind all else in each work queue. When both have come back, so has everything. */
    void flush(long marker) {
        queuePair.toError();
        queuePair.post(new SendBatch(1, 1).send(marker).flag(SendBatch.SIGNALLED));
        queuePair.post(new ReceiveBatch(1, 1).receive(marker));
    }

    /** Closes all that it can, and then throws the first refusal. */
    void close() {
        RuntimeException first = null;
        while (!closers.isEmpty()) {
            try {
                Cleanup.insist(closers.pop());
            } catch (RuntimeException refusal) {
                first = Objects.requireNonNullElse(first, refusal);
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private void once(Runnable connect) {
        if (connected) {
            throw new IllegalStateException("A plain connection is connected only once");
        }
        connect.run();
        connected = true;
    }

    private ConnectionListener listener(Consumer<PrivateData> established, Consumer<ConnectionException> ended) {
        return new ConnectionListener() {
            @Override
            public void established(Connection made, PrivateData peerData) {
                established.accept(peerData);
            }

            @Override
            public void ended(ConnectionException cause, List<Long> flushedReceives) {
                managersVerdict.complete(cause);
                ended.accept(cause);
            }
        };
    }

    private static void check(PlainSpec spec, Device device) {
        Capabilities can = device.capabilities();
        int deepest = Math.min(can.maxDepth(), can.maxCompletions() / 2) - MARKER;
        if (Math.max(spec.sendDepth(), spec.receiveDepth()) > deepest || spec.maxSegments() > can.maxSegments()) {
            throw OperationException.refused(
                    Cause.TOO_LARGE,
                    device.name() + " allows depths of " + deepest + " and " + can.maxSegments() + " segments, not "
                            + spec);
        }
    }
}
