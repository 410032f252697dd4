package io.reverbs.engine.internal.session;

/** A queue of longs that grows as needed. */
final class LongQueue {
    private static final int INITIAL = 8;

    private long[] items = new long[INITIAL];
    private int head;
    private int size;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    void add(long item) {
        if (size == items.length) {
            long[] larger = new long[size * 2];
            for (int i = 0; i < size; i++) {
                larger[i] = items[(head + i) & (size - 1)];
            }
            items = larger;
            head = 0;
        }
        items[(head + size++) & (items.length - 1)] = item;
    }

    long peek() {
        return items[head];
    }

    long remove() {
        long item = items[head];
        head = (head + 1) & (items.length - 1);
        size--;
        return item;
    }

    /** Empties the queue and gives back what it grew. */
    void reset() {
        items = items.length == INITIAL ? items : new long[INITIAL];
        head = 0;
        size = 0;
    }
}
