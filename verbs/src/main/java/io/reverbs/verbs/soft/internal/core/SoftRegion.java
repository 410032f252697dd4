package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;

/** Registered memory. It is reached only through the user's own segment, so a closed arena cannot crash the JVM. */
final class SoftRegion implements MemoryRegion, KeyTable.Entry {
    final SoftDomain domain;
    /** Retained by the windows bound to it. */
    final Lifetime lifetime = new Lifetime("memory region");

    private final MemorySegment memory;
    private final int access;
    private final int key;

    SoftRegion(SoftDomain domain, MemorySegment memory, int access, int key) {
        this.domain = domain;
        this.memory = memory;
        this.access = access;
        this.key = key;
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    @Override
    public int initialKey() {
        return key;
    }

    @Override
    public int localKey() {
        lifetime.checkOpen();
        return key;
    }

    @Override
    public int remoteKey() {
        return localKey();
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            domain.lifetime.release();
        }
        domain.device.revoke(this);
    }

    boolean allows(int wanted) {
        return (access & wanted) == wanted;
    }

    /** Points {@code span} at the range, if that lies in this region and can still be touched. */
    boolean locate(long address, int length, Span span) {
        long offset = address - memory.address();
        if (!fits(offset, length, memory.byteSize())
                || !memory.scope().isAlive()
                || !memory.isAccessibleBy(Thread.currentThread())) {
            return false;
        }
        span.set(memory, offset, length);
        return true;
    }

    static boolean fits(long offset, long length, long size) {
        return offset >= 0 && length >= 0 && offset <= size - length;
    }
}
