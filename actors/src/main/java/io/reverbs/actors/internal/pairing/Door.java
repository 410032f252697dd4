package io.reverbs.actors.internal.pairing;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectionManager;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where an engine listens for its peers' lanes. A token lets one request in. It closes with its manager. */
final class Door {
    final ConnectionManager manager;
    final Duration timeout;

    private final ReverbsSettings settings;
    private final Map<Long, Consumer<ConnectionRequest>> expected = new ConcurrentHashMap<>();
    private @Nullable Acceptor acceptor;

    Door(ConnectionManager manager, ReverbsSettings settings) {
        this.manager = manager;
        this.timeout = settings.session().connectTimeout();
        this.settings = settings;
    }

    static PrivateData encode(long token) {
        return PrivateData.of(ByteBuffer.allocate(Long.BYTES).putLong(token).array());
    }

    static OptionalLong decode(PrivateData data) {
        ByteBuffer bytes = ByteBuffer.wrap(data.toBytes());
        return bytes.remaining() < Long.BYTES ? OptionalLong.empty() : OptionalLong.of(bytes.getLong());
    }

    /** Returns where it listens, and moves there first if the port's address has changed. Blocks. */
    synchronized InetSocketAddress openOn(Path path) {
        InetAddress host = PortAddress.of(path.gid(), path.lid());
        if (acceptor != null && !acceptor.localAddress().getAddress().equals(host)) {
            acceptor.close();
            acceptor = null;
        }
        if (acceptor == null) {
            acceptor = listen(new InetSocketAddress(host, settings.ibverbs().rdmaCmPort()));
        }
        return acceptor.localAddress();
    }

    /** {@code taker} runs on the manager's thread. */
    void expect(long token, Consumer<ConnectionRequest> taker) {
        expected.put(token, taker);
    }

    void forget(long token) {
        expected.remove(token);
    }

    private Acceptor listen(InetSocketAddress address) {
        // Every lane may be rebuilt at once, and strangers who are being turned away take room too.
        int backlog = 2 * settings.admission().maxQueuePairs();
        try {
            return manager.listen(address, backlog, timeout, this::onRequest);
        } catch (VerbsException refusal) {
            throw new IllegalStateException(refusal.getMessage() + ". Check reverbs.ibverbs.rdma-cm-port", refusal);
        }
    }

    private void onRequest(ConnectionRequest request) {
        OptionalLong token = decode(request.privateData());
        Consumer<ConnectionRequest> taker = token.isPresent() ? expected.remove(token.getAsLong()) : null;
        if (taker == null) {
            request.reject(PrivateData.NONE);
        } else {
            taker.accept(request);
        }
    }
}
