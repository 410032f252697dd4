package io.reverbs.verbs.cm;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletionStage;

/** A listening address. */
public interface Acceptor extends AutoCloseable {
    InetSocketAddress localAddress();

    /** Completes when it is closed, or fails with a {@link ConnectionException} if its device is removed. */
    CompletionStage<Void> whenClosed();

    /** Stops listening. Requests already delivered, and connections, are left alone. */
    @Override
    void close();
}
