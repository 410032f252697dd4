package io.reverbs.engine.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.reverbs.engine.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One holder's pin on an allocation. Each is a new object, so a stale holder cannot reach the memory's next user. */
public final class Lease implements Buffer {
    private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private final Allocation allocation;
    private volatile boolean released;
    private @Nullable Arena scope;
    private Leaks.@Nullable Trace trace;

    Lease(Allocation allocation) {
        this.allocation = allocation;
    }

    /** The memory behind a user's buffer, once that is known to be live and of {@code pool}. */
    public static Allocation allocationOf(Buffer buffer, MemoryPool pool) {
        if (buffer instanceof Lease lease && lease.allocation.pool == pool) {
            return lease.allocation();
        }
        throw new IllegalArgumentException("The buffer was not leased from this session's engine");
    }

    static IllegalStateException released() {
        return new IllegalStateException("The buffer has been released");
    }

    public Allocation allocation() {
        if (released) {
            throw released();
        }
        if (allocation.isAbandoned()) {
            throw new IllegalStateException("An operation on this buffer has failed, and the device or the peer may "
                    + "still reach it. Release the buffer and lease another.");
        }
        return allocation;
    }

    /** Notes where the lease was taken, in case it leaks. */
    public synchronized Lease takenAt(@Nullable Throwable origin) {
        trace = origin == null ? null : allocation.pool.leaks().watch(this, origin);
        return this;
    }

    @Override
    public long size() {
        return allocation.memory.byteSize();
    }

    @Override
    @SuppressWarnings("restricted")
    public synchronized MemorySegment segment() {
        MemorySegment memory = allocation().memory;
        if (allocation.slab.arena == null) {
            return memory; // Only the user's own arena knows how long this lives.
        }
        if (scope == null) {
            scope = Arena.ofShared();
        }
        return memory.reinterpret(scope, null);
    }

    @Override
    public long getLong(long offset) {
        Allocation held = pinned();
        try {
            return held.memory.get(LONG, offset);
        } finally {
            held.unpin();
        }
    }

    @Override
    public void putLong(long offset, long value) {
        Allocation held = pinned();
        try {
            held.memory.set(LONG, offset, value);
        } finally {
            held.unpin();
        }
    }

    @Override
    public void get(long offset, byte[] target, int targetOffset, int count) {
        Allocation held = pinned();
        try {
            MemorySegment.copy(held.memory, JAVA_BYTE, offset, target, targetOffset, count);
        } finally {
            held.unpin();
        }
    }

    @Override
    public void put(long offset, byte[] source, int sourceOffset, int count) {
        Allocation held = pinned();
        try {
            MemorySegment.copy(source, sourceOffset, held.memory, JAVA_BYTE, offset, count);
        } finally {
            held.unpin();
        }
    }

    /** Zeroes the bytes, whose last user may have been another tenant. */
    public Lease wipe() {
        Allocation held = pinned();
        try {
            held.memory.fill((byte) 0);
            return this;
        } finally {
            held.unpin();
        }
    }

    /** A second lease that is not watched for leaks, for the engine's own brief use. */
    public Lease share() {
        return new Lease(pinned());
    }

    @Override
    public Buffer retain() {
        return share().takenAt(allocation.pool.leaks().origin());
    }

    @Override
    public CompletionStage<Void> reclaimed() {
        return allocation.reclaimed.thenRunAsync(() -> {}, allocation.pool::callBack);
    }

    @Override
    public boolean isReleased() {
        return released;
    }

    @Override
    public void release() {
        synchronized (this) {
            if (released) {
                return;
            }
            if (scope != null) {
                scope.close(); // Throws, and the lease stands, while a system call is using the segment.
            }
            released = true;
            if (trace != null) {
                trace.forget();
            }
        }
        allocation.unpin();
    }

    /** Another thread may release the lease meanwhile, as a stream that ends does, and must not free the memory. */
    private Allocation pinned() {
        allocation().pin();
        return allocation;
    }
}
