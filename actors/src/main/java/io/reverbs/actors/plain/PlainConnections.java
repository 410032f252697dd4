package io.reverbs.actors.plain;

import io.reverbs.actors.Engine;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectionRequest;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * An engine's plain connections. Any thread may use it, and nothing here blocks. Stages complete on the actor system's
 * default dispatcher.
 */
public interface PlainConnections {
    static PlainConnections of(Engine engine) {
        return ((EngineHandle) engine).plainConnections();
    }

    /**
     * Makes a queue pair that takes registrations and receives, and is not connected yet. It counts towards
     * {@code reverbs.admission.max-queue-pairs} until it is closed; at that limit, or while the device is not open, the
     * stage fails with {@link OperationException}.
     */
    CompletionStage<PlainConnection> open(PlainSpec spec);

    /**
     * Listens through rdma_cm, until the acceptor or the device is closed. Port 0 takes a free port.
     *
     * @param backlog requests that may be unanswered; further ones are rejected
     * @param requests runs on the default dispatcher. It rejects each request or gives it to
     *     {@link PlainConnection#accept}, within {@code reverbs.session.connect-timeout}. If it throws, the request is
     *     rejected.
     */
    CompletionStage<Acceptor> listen(InetSocketAddress address, int backlog, Consumer<ConnectionRequest> requests);
}
