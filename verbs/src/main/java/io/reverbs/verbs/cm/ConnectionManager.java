package io.reverbs.verbs.cm;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.internal.CmLoop;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One rdma_cm event channel and the thread that serves it. Any thread may call it. All callbacks run on the manager's
 * thread, one at a time, so one that blocks delays the other connections.
 */
public interface ConnectionManager extends AutoCloseable {
    /** Private data on InfiniBand and RoCE, in bytes. iWARP would take more. */
    int MAX_CONNECT_DATA = 56;

    int MAX_ACCEPT_DATA = 196;
    int MAX_REJECT_DATA = 148;

    /** Starts one, or throws {@link UnavailableException} if librdmacm, its kernel module or a device is missing. */
    static ConnectionManager open() {
        return CmLoop.start();
    }

    /**
     * Starts to connect, and returns at once. Every failure goes to the listener, by the deadline of {@code spec}.
     *
     * @param queuePair called at most once, when the address has resolved, with the name of the device that reaches
     *     the destination; it returns a queue pair of that device in RESET or INIT, new or made earlier
     */
    Connection connect(ConnectSpec spec, Function<String, QueuePair> queuePair, ConnectionListener listener);

    /**
     * Listens on a local address, which may be a wildcard. Port 0 takes a free port.
     *
     * @param backlog requests that may be unanswered; further ones are rejected
     * @param timeout from a request's arrival to its being established, after which it is rejected
     * @param requests must accept or reject each request, now or later; if it throws, the request is rejected
     * @throws VerbsException if the address is taken or belongs to no RDMA device
     */
    Acceptor listen(InetSocketAddress address, int backlog, Duration timeout, Consumer<ConnectionRequest> requests);

    /** Ends every connection and acceptor. Unless a callback calls it, it returns when the last listener has heard. */
    @Override
    void close();
}
