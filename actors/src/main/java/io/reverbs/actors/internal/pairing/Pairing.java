package io.reverbs.actors.internal.pairing;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;

/** Joins one lane's queue pair to the peer's, anew in each generation. Calls come one at a time, and may block. */
public interface Pairing {
    /** Hears, on any thread, how a connect went. */
    interface Listener {
        void connected();

        void failed(RuntimeException cause);

        /** After {@link #connected}: the peer has hung up, and the queue pair is in the error state. */
        void lost();
    }

    /** Whether a queue pair that was connected may be reset and offered again. */
    boolean reusesQueuePairs();

    /** Whether this end may send only once a packet of the peer's has come. */
    boolean hearsFirst();

    /** Takes a queue pair from RESET to INIT, and returns what to tell the peer. */
    QueuePairAddress offer(QueuePair queuePair, int psn);

    /** Starts to bring the offered queue pair to RTS. It does not wait for the peer. */
    void connect(QueuePair queuePair, QueuePairAddress remote, Listener listener);

    /** Withdraws the offer, and ends what came of it. Once this returns, the queue pair is left alone. */
    void withdraw();
}
