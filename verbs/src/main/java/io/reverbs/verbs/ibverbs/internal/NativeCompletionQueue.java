package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EIO;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;

/** An {@code ibv_cq}. */
final class NativeCompletionQueue extends Resource implements CompletionQueue {
    final NativeDevice device;
    private final NativeFunction poll;
    private final NativeFunction arm;
    private final Gate gate = new Gate();

    private NativeCompletionQueue(NativeChannel channel, long queue, NativeFunction poll, NativeFunction arm) {
        super("completion queue", queue, channel);
        this.device = channel.device;
        this.poll = poll;
        this.arm = arm;
    }

    static NativeCompletionQueue create(NativeChannel channel, int capacity) {
        Context context = channel.device.context;
        NativeFunction poll = context.operation("ibv_poll_cq", IbvContext.OPS__POLL_CQ);
        NativeFunction arm = context.operation("ibv_req_notify_cq", IbvContext.OPS__REQ_NOTIFY_CQ);
        long queue =
                Pinning.create(context.verbs().createCq, channel.device.handle(), capacity, 0, channel.handle(), 0);
        return new NativeCompletionQueue(channel, queue, poll, arm);
    }

    @Override
    public int poll(CompletionBatch batch) {
        int count;
        gate.enter();
        try {
            count = poll.brief(handle(), batch.capacity(), batch.address());
        } finally {
            gate.leave();
        }
        batch.resize(Math.max(0, count));
        if (count < 0) {
            // Drivers return negative values of their own here, not codes of the system.
            throw new VerbsException(poll.name(), EIO, "the driver returned " + count);
        }
        return count;
    }

    @Override
    public void arm() {
        gate.enter();
        try {
            int code = arm.direct(handle(), 0, 0, 0);
            if (code != 0) {
                throw arm.failure(Poster.errnoOf(code));
            }
        } finally {
            gate.leave();
        }
    }

    @Override
    void destroy(long closing) {
        Gate.awaitEmpty(gate);
        device.context.verbs().destroyCq.status(closing);
    }
}
