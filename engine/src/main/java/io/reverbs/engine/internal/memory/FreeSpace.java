package io.reverbs.engine.internal.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The unleased ranges of the pool's slabs: best fit, and neighbours merge. The pool's lock guards it. */
final class FreeSpace {
    /** @param start in a numbering of our own, which leaves a gap between slabs and is the same in every run */
    record Extent(Slab slab, long start, long offset, long length) {
        boolean isWholeSlab() {
            return length == slab.memory.byteSize();
        }
    }

    private final TreeMap<Long, Extent> byStart = new TreeMap<>();
    private final TreeSet<Extent> byLength =
            new TreeSet<>(Comparator.comparingLong(Extent::length).thenComparingLong(Extent::start));
    private long nextStart;
    private long unusedSlabBytes;

    long unusedSlabBytes() {
        return unusedSlabBytes;
    }

    void addSlab(Slab slab) {
        add(new Extent(slab, nextStart, 0, slab.memory.byteSize()));
        nextStart += slab.memory.byteSize() + 1;
    }

    @Nullable
    Extent take(long length) {
        Extent fit = byLength.isEmpty() ? null : byLength.ceiling(new Extent(byLength.first().slab, -1, 0, length));
        if (fit == null) {
            return null;
        }
        remove(fit);
        if (fit.length > length) {
            add(new Extent(fit.slab, fit.start + length, fit.offset + length, fit.length - length));
        }
        return new Extent(fit.slab, fit.start, fit.offset, length);
    }

    void give(Extent extent) {
        Extent first = extent;
        long length = extent.length;
        Map.Entry<Long, Extent> before = byStart.lowerEntry(extent.start);
        if (before != null && before.getKey() + before.getValue().length == extent.start) {
            first = before.getValue();
            length += first.length;
            remove(first);
        }
        Extent after = byStart.get(extent.start + extent.length);
        if (after != null) {
            length += after.length;
            remove(after);
        }
        add(new Extent(first.slab, first.start, first.offset, length));
    }

    List<Slab> takeUnusedSlabs() {
        List<Slab> unused = new ArrayList<>();
        for (Extent extent : List.copyOf(byStart.values())) {
            if (extent.isWholeSlab()) {
                remove(extent);
                unused.add(extent.slab);
            }
        }
        return unused;
    }

    private void add(Extent extent) {
        byStart.put(extent.start, extent);
        byLength.add(extent);
        unusedSlabBytes += extent.isWholeSlab() ? extent.length : 0;
    }

    private void remove(Extent extent) {
        byStart.remove(extent.start);
        byLength.remove(extent);
        unusedSlabBytes -= extent.isWholeSlab() ? extent.length : 0;
    }
}
