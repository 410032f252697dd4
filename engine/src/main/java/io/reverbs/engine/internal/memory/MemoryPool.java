package io.reverbs.engine.internal.memory;

import io.reverbs.config.MemorySettings;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An engine's registered memory. Any thread leases and releases, under a short lock. Leases that do not fit wait in a
 * queue, which one loop serves while it grows the pool off the loop.
 */
public final class MemoryPool {
    /** The pool's gauges. {@code leases} counts what a lease, an operation or a grant still pins. */
    public record Usage(long registeredBytes, long leasedBytes, int leases, int waiting) {}

    private record Waiter(long size, boolean patient, long deadline, CompletableFuture<Lease> lease) {}

    private static final int ALIGNMENT = 64;
    /** How far down the queue a lease that fits may overtake those that do not. */
    private static final int OVERTAKE = 32;

    private static final Duration LIMIT_REMEMBERED = Duration.ofSeconds(5);

    private final MemorySettings settings;
    private final LoopHost loop;
    private final BiConsumer<String, @Nullable Throwable> warn;
    private final Leaks leaks;
    private final Slabs slabs;

    // Guarded by this.
    private final FreeSpace space = new FreeSpace();
    private long registered;
    private long leased;
    private int leases;
    private int waiting;
    private boolean closed;

    // The loop's.
    private final SequencedSet<Waiter> waiters = new LinkedHashSet<>();
    private final Timer expiry;
    private final Timer forgetLimit;
    private long limit;
    private String limitName = "";
    private boolean growing;
    private boolean warned;

    public MemoryPool(MemorySettings settings, LoopHost loop, BiConsumer<String, @Nullable Throwable> warn) {
        this.settings = settings;
        this.loop = loop;
        this.warn = warn;
        this.leaks = new Leaks(settings.leakDetection(), at -> warn.accept("A buffer was never released", at));
        this.slabs = new Slabs(settings.hugePages());
        this.expiry = loop.timer(this::serve);
        this.forgetLimit = loop.timer(() -> {
            resetLimit();
            serve();
        });
        resetLimit();
    }

    public Leaks leaks() {
        return leaks;
    }

    public synchronized Usage usage() {
        return new Usage(registered, leased, leases, waiting);
    }

    /** Registers every slab with a device that has just opened. Blocks. */
    public void attach(ProtectionDomain domain, boolean windows) {
        slabs.attach(domain, windows);
    }

    /** Deregisters every slab. The memory and its leases stay. Blocks. */
    public void detach() {
        slabs.detach();
    }

    /** A lease that still holds its last user's bytes, or null if none fits now. */
    public synchronized @Nullable Lease tryLease(long size) {
        if (size < 1 || size > settings.maxSize()) {
            throw OperationException.refused(
                    Cause.TOO_LARGE,
                    "a buffer holds 1 to " + settings.maxSize() + " bytes (reverbs.memory.max-size), not " + size);
        }
        FreeSpace.Extent extent = closed ? null : space.take(roundUp(size, ALIGNMENT));
        if (extent == null) {
            return null;
        }
        leased += extent.length();
        leases++;
        return new Lease(new Allocation(this, extent.slab(), extent.offset(), size, done -> giveBack(done, extent)));
    }

    /**
     * As {@link #tryLease}, but grows the pool if it must.
     *
     * @param patient whether to wait for releases when the pool cannot grow
     */
    public CompletableFuture<Lease> lease(long size, boolean patient) {
        CompletableFuture<Lease> result = new CompletableFuture<>();
        synchronized (this) {
            Lease lease = tryLease(size);
            if (lease != null) {
                return CompletableFuture.completedFuture(lease);
            }
            if (closed) {
                throw stopped();
            }
            if (waiting >= settings.maxWaitingLeases()) {
                throw OperationException.refused(
                        Cause.LIMIT_REACHED, "too many leases are waiting (reverbs.memory.max-waiting-leases)");
            }
            waiting++;
        }
        loop.execute(() -> {
            Waiter waiter =
                    new Waiter(size, patient, loop.after(settings.leaseTimeout().toNanos()), result);
            waiters.add(waiter);
            var _ = result.whenComplete((_, failure) -> {
                if (failure instanceof CancellationException) {
                    loop.execute(() -> withdraw(waiter));
                }
            });
            serve();
        });
        return result;
    }

    /**
     * As {@link #lease(long, boolean)}, with one of the two outcomes run on {@code there}.
     *
     * @return withdraws the lease if it is still waiting, and then neither runs
     */
    public Runnable lease(
            long size, boolean patient, Executor there, Consumer<Lease> done, Consumer<OperationException> failed) {
        try {
            CompletableFuture<Lease> result = lease(size, patient);
            var _ = result.whenCompleteAsync(
                    (lease, failure) -> {
                        if (failure == null) {
                            done.accept(lease);
                        } else if (failure instanceof OperationException refusal) {
                            failed.accept(refusal);
                        }
                    },
                    there);
            return () -> result.cancel(false);
        } catch (OperationException refusal) {
            there.execute(() -> failed.accept(refusal));
            return () -> {};
        }
    }

    /** Registers a segment that its user owns. Blocks. */
    public Lease register(MemorySegment memory) {
        Slab own = Slab.ofUser(memory);
        Slab slab = registerBeside(() -> slabs.add(own));
        synchronized (this) {
            leases++;
        }
        return new Lease(new Allocation(this, slab, 0, memory.byteSize(), this::deregister));
    }

    /**
     * Makes a registration that shares the locked-memory limit with the pool, whose unused slabs give way. Blocks.
     *
     * @throws OperationException with the device's reason
     */
    public <T> T registerBeside(Supplier<T> registration) {
        while (true) {
            try {
                return registration.get();
            } catch (VerbsException refusal) {
                if (!Slabs.isOutOfRoom(refusal) || !freeUnusedSlabs()) {
                    throw Slabs.explain(refusal);
                }
            }
        }
    }

    /** After {@link #detach}: frees the slabs, each as its last lease goes, and reports the leases that are out. */
    public void close() {
        Usage left;
        synchronized (this) {
            closed = true;
            left = usage();
        }
        freeUnusedSlabs();
        loop.execute(this::serve);
        if (left.leases > 0) {
            warn.accept(left.leases + " buffers were still leased when the engine stopped", null);
            leaks.outstanding().stream().limit(8).forEach(at -> warn.accept("A buffer was not released", at));
        }
    }

    void callBack(Runnable callback) {
        loop.callBack(callback);
    }

    private void giveBack(Allocation allocation, FreeSpace.Extent extent) {
        boolean wanted;
        synchronized (this) {
            space.give(extent);
            leased -= extent.length();
            leases--;
            wanted = waiting > 0;
        }
        if (isClosed()) {
            freeUnusedSlabs();
        } else if (wanted) {
            loop.execute(this::serve);
        }
        allocation.reclaimed.complete(null);
    }

    private void deregister(Allocation allocation) {
        loop.offload(
                () -> {
                    slabs.free(allocation.slab);
                    synchronized (this) {
                        leases--;
                    }
                    return allocation.reclaimed.complete(null);
                },
                _ -> {},
                allocation.reclaimed::completeExceptionally);
    }

    private void serve() {
        Waiter unserved = null;
        int passed = 0;
        for (Iterator<Waiter> queue = waiters.iterator(); queue.hasNext() && passed < OVERTAKE; ) {
            Waiter waiter = queue.next();
            if (settle(waiter)) {
                queue.remove();
                stopWaiting();
            } else {
                passed++;
                unserved = unserved == null && slabFor(waiter) > 0 ? waiter : unserved;
            }
        }
        expiry.set(waiters.isEmpty() ? Timer.NEVER : waiters.getFirst().deadline);
        if (unserved != null && !growing) {
            grow(unserved);
        } else if (passed > 0 && !growing) {
            atLimit();
        }
    }

    private void withdraw(Waiter waiter) {
        if (waiters.remove(waiter)) {
            stopWaiting();
            serve();
        }
    }

    private synchronized void stopWaiting() {
        waiting--;
    }

    /** Gives the waiter its lease, or its failure, if either is due. */
    private boolean settle(Waiter waiter) {
        Lease lease = waiter.lease.isDone() ? null : tryLease(waiter.size);
        if (lease != null) {
            if (!waiter.lease.complete(lease)) {
                lease.release();
            }
        } else if (isClosed()) {
            waiter.lease.completeExceptionally(stopped());
        } else if (loop.now() >= waiter.deadline
                || roundUp(waiter.size, slabs.pageSize()) > limit
                || (!waiter.patient && !growing && slabFor(waiter) == 0)) {
            waiter.lease.completeExceptionally(OperationException.refused(
                    Cause.LIMIT_REACHED, "no room for a buffer of " + waiter.size + " bytes under " + limitName));
        }
        return waiter.lease.isDone();
    }

    /** The size of the slab to add for {@code waiter}, or 0 if the limit leaves no room for one. */
    private synchronized long slabFor(Waiter waiter) {
        long room = limit - registered + space.unusedSlabBytes();
        long least = roundUp(waiter.size, slabs.pageSize());
        long usual = Math.max(least, roundUp(settings.slabSize(), slabs.pageSize()));
        return usual <= room ? usual : least <= room ? least : 0;
    }

    private void grow(Waiter waiter) {
        long size = slabFor(waiter);
        growing = true;
        loop.offload(
                () -> {
                    freeUnusedSlabs(); // None of them was large enough.
                    return slabs.allocate(size);
                },
                slab -> {
                    synchronized (this) {
                        registered += size;
                        space.addSlab(slab);
                    }
                    if (isClosed()) {
                        freeUnusedSlabs();
                    }
                    growing = false;
                    serve();
                },
                failure -> {
                    if (failure instanceof VerbsException refusal && Slabs.isOutOfRoom(refusal)) {
                        limit = usage().registeredBytes + size - 1;
                        limitName = "the locked-memory limit (" + refusal.getMessage() + ")";
                        forgetLimit.set(loop.after(LIMIT_REMEMBERED.toNanos()));
                    } else {
                        waiter.lease.completeExceptionally(
                                failure instanceof OperationException
                                        ? failure
                                        : OperationException.refused(Cause.LOCAL_ERROR, failure.toString()));
                    }
                    growing = false;
                    serve();
                });
    }

    private void atLimit() {
        if (!warned) {
            warned = true;
            warn.accept(
                    "The pool of registered memory is full at " + usage().registeredBytes
                            + " bytes, so leases now wait. To let it grow, raise " + limitName + ".",
                    null);
        }
    }

    private void resetLimit() {
        limit = settings.maxSize();
        limitName = "reverbs.memory.max-size";
    }

    /** Returns whether there were any. */
    private boolean freeUnusedSlabs() {
        List<Slab> unused;
        synchronized (this) {
            unused = space.takeUnusedSlabs();
            unused.forEach(slab -> registered -= slab.memory.byteSize());
        }
        unused.forEach(slabs::free);
        return !unused.isEmpty();
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private static OperationException stopped() {
        return new OperationException(Outcome.NOT_EXECUTED, CloseReason.ENGINE_STOPPED, "the engine has stopped");
    }

    private static long roundUp(long size, long unit) {
        return Math.ceilDiv(size, unit) * unit;
    }
}
