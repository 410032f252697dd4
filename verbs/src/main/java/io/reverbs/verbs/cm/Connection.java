package io.reverbs.verbs.cm;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ReceiveBatch;
import java.net.InetSocketAddress;

/** A connection on its way up, up or ended. */
public interface Connection extends AutoCloseable {
    InetSocketAddress remoteAddress();

    /**
     * Posts receives, from one thread at a time. Until the queue pair is ready they wait in a bounded queue, in order.
     * Each comes back once: as a completion, or through {@link ConnectionListener#ended}.
     *
     * @throws PostException at the first receive refused; those before it are live
     */
    void post(ReceiveBatch batch);

    /**
     * Gives up or disconnects. When this returns the queue pair, if the manager had taken it, is in the error state, and
     * the manager will not touch it again. It may wait for a transition of that queue pair.
     */
    @Override
    void close();
}
