package io.reverbs.verbs.cm;

import io.reverbs.verbs.QueuePair;
import java.net.InetSocketAddress;

/** A peer's wish to connect. Answer it once, from any thread. */
public interface ConnectionRequest {
    InetSocketAddress remoteAddress();

    /** The name of the device that it arrived on. */
    String device();

    PrivateData privateData();

    /**
     * Accepts, and returns at once. If the request has lapsed meanwhile, the listener hears why.
     *
     * @param queuePair of {@link #device}, in RESET or INIT
     */
    Connection accept(QueuePair queuePair, PrivateData reply, ConnectionListener listener);

    void reject(PrivateData reply);
}
