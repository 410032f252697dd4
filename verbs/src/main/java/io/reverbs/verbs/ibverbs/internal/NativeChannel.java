package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EBUSY;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvCompChannel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** An {@code ibv_comp_channel}, with a way to wake the thread that waits on it. */
final class NativeChannel extends Resource implements CompletionChannel {
    final NativeDevice device;
    private final Libibverbs verbs;
    private final Sleeper sleeper;
    private final Gate gate = new Gate();
    /** The queue that an event names, then that queue's user context. */
    private final MemorySegment event = Arena.ofAuto().allocate(JAVA_LONG, 2);

    private NativeChannel(NativeDevice device, long channel, Sleeper sleeper) {
        super("completion channel", channel, device);
        this.device = device;
        this.verbs = device.context.verbs();
        this.sleeper = sleeper;
    }

    static NativeChannel create(NativeDevice device) {
        Libibverbs verbs = device.context.verbs();
        long channel = verbs.createCompChannel.pointer(device.handle());
        try {
            return new NativeChannel(device, channel, new Sleeper(descriptorOf(channel)));
        } catch (RuntimeException e) {
            verbs.destroyCompChannel.call(channel);
            throw e;
        }
    }

    private static int descriptorOf(long channel) {
        return new Struct(channel).i32(IbvCompChannel.FD);
    }

    @Override
    public CompletionQueue createQueue(int capacity) {
        return createUnder(() -> NativeCompletionQueue.create(this, capacity), this);
    }

    @Override
    public void await(long timeoutNanos) {
        gate.enter();
        try {
            long channel = handle();
            // One event a wait saves the read that would find none; any other ends the next wait at once.
            if (sleeper.await(timeoutNanos)
                    && verbs.getCqEvent.direct(channel, event.address(), event.address() + Long.BYTES, 0) == 0) {
                verbs.ackCqEvents.direct(event.get(JAVA_LONG, 0), 1, 0, 0);
            }
        } finally {
            gate.leave();
        }
    }

    @Override
    public void wakeUp() {
        sleeper.wakeUp();
    }

    @Override
    void destroy(long closing) {
        sleeper.wakeUp();
        Gate.awaitEmpty(gate);
        sleeper.close();
        int descriptor = descriptorOf(closing);
        // The library goes on counting queues that a removed device took with it, and then refuses.
        if (verbs.destroyCompChannel.direct(closing, 0, 0, 0) == EBUSY) {
            Libc.CLOSE.direct(descriptor, 0, 0, 0);
        }
    }
}
