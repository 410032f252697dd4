package io.reverbs.verbs;

/** A chain of receives: {@code batch.receive(id).scatter(region, 0, 4096)}. */
public final class ReceiveBatch extends RequestBatch {
    static final int BYTES = 32;

    public ReceiveBatch(int capacity, int maxSegments) {
        super(BYTES, capacity, maxSegments);
    }

    public ReceiveBatch receive(long id) {
        append(id);
        return this;
    }

    /** Appends a receive of another batch, with its memory. */
    public ReceiveBatch copy(ReceiveBatch source, int request) {
        appendCopy(source, request);
        return this;
    }

    /** Adds memory to the last receive. */
    public ReceiveBatch scatter(MemoryRegion region, long offset, int length) {
        appendSegment(region, offset, length);
        return this;
    }
}
