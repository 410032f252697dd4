package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EINVAL;

import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpInitAttr;
import java.lang.foreign.Arena;

/** Creates queue pairs, with as much inline room as the device will give. */
final class QueuePairFactory {
    /** A device does not publish its inline limit, so this is halved until one is taken. */
    private static final int MOST_INLINE_BYTES = 256;

    private static final int LEAST_INLINE_BYTES = 32;

    private QueuePairFactory() {}

    static NativeQueuePair create(NativeDomain domain, QueuePairSpec spec) {
        NativeCompletionQueue completions = Resource.cast(NativeCompletionQueue.class, spec.completions());
        domain.device.requireSame(completions.device);
        SharedReceiveQueue receives = spec.sharedReceives();
        if (receives == null) {
            Resource[] parents = {domain, completions};
            return Resource.createUnder(() -> create(domain, spec, completions.handle(), 0, parents), parents);
        }
        NativeSharedQueue shared = Resource.cast(NativeSharedQueue.class, receives);
        domain.device.requireSame(shared.domain.device);
        Resource[] parents = {domain, completions, shared};
        return Resource.createUnder(
                () -> create(domain, spec, completions.handle(), shared.handle(), parents), parents);
    }

    private static NativeQueuePair create(
            NativeDomain domain, QueuePairSpec spec, long completions, long shared, Resource[] parents) {
        Context context = domain.device.context;
        Poster sends = new Poster(context.operation("ibv_post_send", IbvContext.OPS__POST_SEND));
        Poster receives = new Poster(context.operation("ibv_post_recv", IbvContext.OPS__POST_RECV));
        for (int inline = MOST_INLINE_BYTES; ; inline = inline > LEAST_INLINE_BYTES ? inline / 2 : 0) {
            try (Arena arena = Arena.ofConfined()) {
                Struct shape = Struct.allocate(arena, IbvQpInitAttr.BYTES);
                shape.i32(IbvQpInitAttr.QP_TYPE, Abi.IBV_QPT_RC);
                shape.i64(IbvQpInitAttr.SEND_CQ, completions);
                shape.i64(IbvQpInitAttr.RECV_CQ, completions);
                shape.i64(IbvQpInitAttr.SRQ, shared);
                shape.i32(IbvQpInitAttr.CAP__MAX_SEND_WR, spec.settings().sendDepth());
                shape.i32(IbvQpInitAttr.CAP__MAX_SEND_SGE, spec.maxSegments());
                shape.i32(IbvQpInitAttr.CAP__MAX_INLINE_DATA, inline);
                if (shared == 0) {
                    shape.i32(IbvQpInitAttr.CAP__MAX_RECV_WR, spec.receiveDepth());
                    shape.i32(IbvQpInitAttr.CAP__MAX_RECV_SGE, spec.maxSegments());
                }
                long pair = Pinning.create(domain.verbs.createQp, domain.handle(), shape.address());
                int granted = shape.i32(IbvQpInitAttr.CAP__MAX_INLINE_DATA);
                return new NativeQueuePair(domain.device, pair, spec, granted, sends, receives, parents);
            } catch (VerbsException e) {
                if (e.errno() != EINVAL || inline == 0) {
                    throw e;
                }
            }
        }
    }
}
