package io.reverbs.engine.internal.memory;

import io.reverbs.config.LeakDetection;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds leases that were dropped without a release, and knows where they were taken. */
public final class Leaks {
    /** When sampling, the first this many leases are watched, and one in this many of the rest. */
    private static final int SAMPLE = 256;

    final class Trace extends PhantomReference<Lease> {
        private final Throwable origin;

        Trace(Lease lease, Throwable origin) {
            super(lease, collected);
            this.origin = origin;
        }

        void forget() {
            watched.remove(this);
            clear();
        }
    }

    private final LeakDetection level;
    private final Consumer<Throwable> report;
    private final ReferenceQueue<Lease> collected = new ReferenceQueue<>();
    private final Set<Trace> watched = ConcurrentHashMap.newKeySet();
    private final AtomicLong taken = new AtomicLong();

    Leaks(LeakDetection level, Consumer<Throwable> report) {
        this.level = level;
        this.report = report;
    }

    /** The caller's stack, if the lease that it is taking is to be watched. */
    public @Nullable Throwable origin() {
        long count = taken.getAndIncrement();
        boolean watch = switch (level) {
            case OFF -> false;
            case SAMPLED -> count < SAMPLE || count % SAMPLE == 0;
            case ALL -> true;
        };
        return watch ? new Throwable("The buffer was leased here") : null;
    }

    /** Where the watched leases that are still out were taken. */
    public List<Throwable> outstanding() {
        return watched.stream().map(trace -> trace.origin).toList();
    }

    Trace watch(Lease lease, Throwable origin) {
        for (Reference<? extends Lease> lost; (lost = collected.poll()) != null; ) {
            if (lost instanceof Trace trace && watched.remove(trace)) {
                report.accept(trace.origin);
            }
        }
        Trace trace = new Trace(lease, origin);
        watched.add(trace);
        return trace;
    }
}
