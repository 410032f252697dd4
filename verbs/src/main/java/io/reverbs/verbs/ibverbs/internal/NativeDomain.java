package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import java.lang.foreign.MemorySegment;

/** An {@code ibv_pd}. */
final class NativeDomain extends Resource implements ProtectionDomain {
    final NativeDevice device;
    final Libibverbs verbs;

    NativeDomain(NativeDevice device, long domain) {
        super("protection domain", domain, device);
        this.device = device;
        this.verbs = device.context.verbs();
    }

    @Override
    public MemoryRegion register(MemorySegment memory, int access) {
        return createUnder(
                () -> new NativeRegion(this, Pinning.register(verbs.regMr, handle(), memory, access), memory), this);
    }

    @Override
    public MemoryWindow allocateWindow() {
        return createUnder(
                () -> {
                    NativeFunction allocate = device.context.operation("ibv_alloc_mw", IbvContext.OPS__ALLOC_MW);
                    NativeFunction free = device.context.operation("ibv_dealloc_mw", IbvContext.OPS__DEALLOC_MW);
                    return new NativeWindow(this, allocate.pointer(handle(), Abi.IBV_MW_TYPE_2), free);
                },
                this);
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        return createUnder(() -> NativeSharedQueue.create(this, depth, maxSegments), this);
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return QueuePairFactory.create(this, spec);
    }

    @Override
    void destroy(long closing) {
        verbs.deallocPd.status(closing);
    }
}
