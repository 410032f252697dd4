package io.reverbs.actors.internal.pairing;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;

/** The offers say all that either end needs, so each makes its own transitions. */
final class DirectPairing implements Pairing {
    @Override
    public boolean reusesQueuePairs() {
        return true;
    }

    @Override
    public boolean hearsFirst() {
        return false;
    }

    @Override
    public QueuePairAddress offer(QueuePair queuePair, int psn) {
        return queuePair.toInit(psn);
    }

    @Override
    public void connect(QueuePair queuePair, QueuePairAddress remote, Listener listener) {
        queuePair.toReadyToReceive(remote);
        queuePair.toReadyToSend();
        listener.connected();
    }

    @Override
    public void withdraw() {}
}
