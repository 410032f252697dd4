package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;

/** The shape of a ring of staging, which is the same at both ends. */
record Layout(int chunkSize, int chunks) {
    Layout {
        if (chunkSize < 1 || chunks < 1) {
            throw new IllegalArgumentException("No ring has " + chunks + " chunks of " + chunkSize + " bytes");
        }
    }

    /** One chunk that holds a whole object. */
    static Layout whole(long length) {
        return new Layout((int) Math.max(length, 1), 1);
    }

    /** What both this and {@code other} allow. */
    Layout within(Layout other) {
        return new Layout(Math.min(chunkSize, other.chunkSize), Math.min(chunks, other.chunks));
    }

    /** No more than an object of that length can use. */
    Layout fitting(long length) {
        if (length == UNKNOWN_LENGTH) {
            return this;
        }
        return length <= chunkSize
                ? whole(length)
                : new Layout(chunkSize, (int) Math.min(chunks, Math.ceilDiv(length, chunkSize)));
    }

    /** Halved until it is no larger: down to two chunks, which still overlap their work, and then in chunk size. */
    Layout atMost(long limit) {
        if (bytes() <= limit) {
            return this;
        }
        return (chunks > 2 ? new Layout(chunkSize, Math.max(2, chunks / 2)) : new Layout(chunkSize / 2, chunks))
                .atMost(limit);
    }

    boolean isWithin(Layout other) {
        return chunkSize <= other.chunkSize && chunks <= other.chunks;
    }

    long bytes() {
        return (long) chunkSize * chunks;
    }

    /** Where in the ring a transfer's chunk of that number lies. */
    long offset(long chunk) {
        return chunk % chunks * chunkSize;
    }
}
