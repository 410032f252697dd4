package io.reverbs.actors.transfer;

import io.reverbs.actors.Acceptor;

/**
 * Serves a store's objects: {@code engine.bind("blobs", Transfers.server(engine, store))}. One server may be bound to
 * several names, and its tickets hold on all of them.
 */
public interface TransferServer extends Acceptor {
    /**
     * For sessions that carry a service's own traffic too. {@code service} sees all but the requests that start with the
     * eight bytes {@code 89 52 56 42 58 46 52 01}. While it pauses a session, that session's transfers wait too.
     */
    Acceptor beside(Acceptor service);
}
