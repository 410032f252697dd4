package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvMr;
import java.lang.foreign.MemorySegment;

/** An {@code ibv_mr}. */
final class NativeRegion extends Resource implements MemoryRegion {
    final NativeDomain domain;
    private final MemorySegment memory;
    private final int localKey;
    private final int remoteKey;

    NativeRegion(NativeDomain domain, long region, MemorySegment memory) {
        super("memory region", region, domain);
        this.domain = domain;
        this.memory = memory;
        this.localKey = new Struct(region).i32(IbvMr.LKEY);
        this.remoteKey = new Struct(region).i32(IbvMr.RKEY);
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    /** The device keeps the pages of a closed arena, but a post copies inline data through the vanished mapping. */
    @Override
    public int localKey() {
        handle();
        Pinning.requireAlive(memory);
        return localKey;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    void destroy(long closing) {
        domain.verbs.deregMr.status(closing);
    }
}
