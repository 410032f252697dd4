package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SharedReceiveQueue;

/** A receive queue with a life of its own. */
final class SoftSharedQueue implements SharedReceiveQueue {
    final ReceiveQueue receives;
    final Lifetime lifetime = new Lifetime("shared receive queue");

    private final SoftDomain domain;

    SoftSharedQueue(SoftDomain domain, ReceiveQueue receives) {
        this.domain = domain;
        this.receives = receives;
    }

    @Override
    public void post(ReceiveBatch batch) {
        lifetime.checkOpen();
        receives.post(batch);
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            domain.lifetime.release();
        }
    }
}
