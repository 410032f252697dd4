package io.reverbs.verbs.cm;

import java.util.List;

/** Hears of one connection, on the manager's thread. */
public interface ConnectionListener {
    /**
     * The queue pair is ready to send; on iWARP the end that connected must send first. If this throws, the connection
     * ends as {@link ConnectionException.Reason#LOCAL_FAILURE}.
     *
     * @param peerData what the peer accepted, or connected, with
     */
    void established(Connection connection, PrivateData peerData);

    /**
     * The last call, made exactly once, whether or not the connection was ever established.
     *
     * @param flushedReceives the ids of receives that never reached the queue pair, in order
     */
    void ended(ConnectionException cause, List<Long> flushedReceives);
}
