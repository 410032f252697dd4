package io.reverbs.engine.internal.memory;

import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a buffer. Each lease, posted request and grant pins it, and it returns with the last pin. A pin is
 * dropped on evidence that the device is done with it, never on a timeout.
 */
public final class Allocation {
    /** A range that a peer may change. */
    public record Claim(long offset, long length, boolean exclusive) {}

    final MemoryPool pool;
    final Slab slab;
    final MemorySegment memory;
    final CompletableFuture<Void> reclaimed = new CompletableFuture<>();
    private final long offset;
    private final Consumer<Allocation> onUnpinned;
    private final AtomicInteger pins = new AtomicInteger(1);
    private final AtomicInteger abandoned = new AtomicInteger();
    private @Nullable List<Claim> claims;

    Allocation(MemoryPool pool, Slab slab, long offset, long size, Consumer<Allocation> onUnpinned) {
        this.pool = pool;
        this.slab = slab;
        this.offset = offset;
        this.memory = slab.memory.asSlice(offset, size);
        this.onUnpinned = onUnpinned;
    }

    public MemorySegment memory() {
        return memory;
    }

    public MemoryRegion region() {
        MemoryRegion region = slab.region;
        if (region == null) {
            throw OperationException.refused(Cause.DEVICE_FAILED, "the buffer is not registered with an open device");
        }
        return region;
    }

    /** Where it starts in its {@link #region}. */
    public long offset() {
        return offset;
    }

    public void pin() {
        if (pins.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw Lease.released();
        }
    }

    public void unpin() {
        if (pins.decrementAndGet() == 0) {
            onUnpinned.accept(this);
        }
    }

    /** An operation has ended while its bytes can still be reached. Leases are barred until {@link #recover}. */
    public void abandon() {
        abandoned.incrementAndGet();
    }

    public void recover() {
        abandoned.decrementAndGet();
    }

    /** Holds an exclusive grant to its word: no other grant may let a peer change the same bytes. */
    public synchronized void claim(Claim claim) {
        if (claims == null) {
            claims = new ArrayList<>();
        }
        for (Claim other : claims) {
            boolean overlap = claim.offset < other.offset + other.length && other.offset < claim.offset + claim.length;
            if (overlap && (claim.exclusive || other.exclusive)) {
                throw OperationException.refused(
                        Cause.ACCESS_DENIED, "an exclusive grant cannot overlap another that allows changes");
            }
        }
        claims.add(claim);
    }

    public synchronized void unclaim(Claim claim) {
        if (claims != null) {
            claims.remove(claim);
        }
    }

    boolean isAbandoned() {
        return abandoned.get() > 0;
    }
}
