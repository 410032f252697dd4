package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvSrqInitAttr;
import java.lang.foreign.Arena;

/** An {@code ibv_srq}. */
final class NativeSharedQueue extends Resource implements SharedReceiveQueue {
    final NativeDomain domain;
    private final Poster receives;

    private NativeSharedQueue(NativeDomain domain, long queue, Poster receives) {
        super("shared receive queue", queue, domain);
        this.domain = domain;
        this.receives = receives;
    }

    static NativeSharedQueue create(NativeDomain domain, int depth, int maxSegments) {
        Poster receives =
                new Poster(domain.device.context.operation("ibv_post_srq_recv", IbvContext.OPS__POST_SRQ_RECV));
        try (Arena arena = Arena.ofConfined()) {
            Struct shape = Struct.allocate(arena, IbvSrqInitAttr.BYTES);
            shape.i32(IbvSrqInitAttr.ATTR__MAX_WR, depth);
            shape.i32(IbvSrqInitAttr.ATTR__MAX_SGE, maxSegments);
            long queue = Pinning.create(domain.verbs.createSrq, domain.handle(), shape.address());
            return new NativeSharedQueue(domain, queue, receives);
        }
    }

    @Override
    public void post(ReceiveBatch batch) {
        receives.post(this, batch);
    }

    @Override
    void destroy(long closing) {
        Gate.awaitEmpty(receives.gate);
        domain.verbs.destroySrq.status(closing);
    }
}
