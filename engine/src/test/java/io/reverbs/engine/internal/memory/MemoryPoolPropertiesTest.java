package io.reverbs.engine.internal.memory;

import static io.reverbs.engine.internal.memory.TestPool.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class MemoryPoolPropertiesTest {
    private static final int SLAB = 64 * KIB;

    /** A positive step leases so many bytes, and any other releases one of the leases. */
    @Property(tries = 200, seed = "1")
    void leasesAreAlignedAndApartAndFreeNeighboursMerge(
            @ForAll @Size(max = 200) List<@IntRange(min = -6000, max = 9000) Integer> steps) {
        TestPool it = new TestPool("max-size = 64KiB");
        Lease whole = it.take(SLAB);
        long base = whole.allocation().memory().address();
        it.release(whole);
        List<Lease> held = new ArrayList<>();
        TreeMap<Long, Long> taken = new TreeMap<>();

        for (int step : steps) {
            if (step > 0) {
                long gap = largestGap(taken);
                Lease lease = it.pool.tryLease(step);
                assertThat(lease != null).as("%d bytes fit in %d", step, gap).isEqualTo(step <= gap);
                if (lease != null) {
                    long start = lease.allocation().memory().address() - base;
                    assertThat((base + start) % 64).isZero();
                    assertThat(taken.put(start, start + Math.ceilDiv(step, 64) * 64))
                            .isNull();
                    held.add(lease);
                }
            } else if (!held.isEmpty()) {
                Lease lease = held.remove(-step % held.size());
                taken.remove(lease.allocation().memory().address() - base);
                lease.release();
            }
        }

        largestGap(taken);
        held.forEach(Lease::release);
        assertThat(it.pool.usage()).isEqualTo(new MemoryPool.Usage(SLAB, 0, 0, 0));
        it.take(SLAB).release();
        it.pool.close();
    }

    /** Fails if two ranges overlap, or one leaves the slab. */
    private static long largestGap(SortedMap<Long, Long> taken) {
        long largest = 0;
        long free = 0;
        for (var range : taken.entrySet()) {
            assertThat(range.getKey() >= free && range.getValue() <= SLAB).isTrue();
            largest = Math.max(largest, range.getKey() - free);
            free = range.getValue();
        }
        return Math.max(largest, SLAB - free);
    }
}
