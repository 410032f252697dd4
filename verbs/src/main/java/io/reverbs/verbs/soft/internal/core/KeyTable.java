package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.soft.internal.wire.Wire;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A device's regions and windows, by the upper 24 bits of their keys. Those count upwards, so a stale key stays
 * invalid for millions of registrations. Lookups take no lock.
 */
final class KeyTable {
    /** What a key names. */
    sealed interface Entry permits SoftRegion, SoftWindow {
        int initialKey();
    }

    private final Wire wire;
    private volatile AtomicReferenceArray<@Nullable Entry> slots = new AtomicReferenceArray<>(16);
    private int size;
    private int lastIndex;

    KeyTable(Wire wire) {
        this.wire = wire;
        this.lastIndex = (int) wire.random();
    }

    /** The caller checks the low 8 bits. */
    @Nullable
    Entry find(int key) {
        AtomicReferenceArray<@Nullable Entry> table = slots;
        Entry entry = table.get(slot(table, key));
        return entry != null && (entry.initialKey() ^ key) >>> 8 == 0 ? entry : null;
    }

    synchronized <T extends Entry> T add(IntFunction<T> withKey) {
        if (size == Limits.KEYS) {
            throw new VerbsException("Allocating a key", VerbsException.ENOMEM, size + " are in use");
        }
        if (size * 2 == slots.length()) {
            grow();
        }
        int key;
        do {
            key = ++lastIndex << 8;
        } while (key == 0 || slots.get(slot(slots, key)) != null);
        T entry = withKey.apply(key | ((int) wire.random() & 0xff));
        slots.set(slot(slots, key), entry);
        size++;
        return entry;
    }

    synchronized void remove(Entry entry) {
        if (slots.compareAndSet(slot(slots, entry.initialKey()), entry, null)) {
            size--;
        }
    }

    private void grow() {
        AtomicReferenceArray<@Nullable Entry> larger = new AtomicReferenceArray<>(slots.length() * 2);
        for (int i = 0; i < slots.length(); i++) {
            Entry entry = slots.get(i);
            if (entry != null) {
                larger.set(slot(larger, entry.initialKey()), entry);
            }
        }
        slots = larger;
    }

    private static int slot(AtomicReferenceArray<?> table, int key) {
        return (key >>> 8) & (table.length() - 1);
    }
}
