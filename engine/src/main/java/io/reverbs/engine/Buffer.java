package io.reverbs.engine;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;

/**
 * A lease on registered memory. Any thread may use it, and its holder must {@link #release} it. Numbers are
 * little-endian.
 *
 * <p>Leave the bytes of an open operation alone. Once the buffer is released, every use throws
 * {@link IllegalStateException}. So does every use while the device or a peer may still reach it for an operation that
 * has already failed: release such a buffer, and it returns to the pool when that is safe.
 */
public interface Buffer extends AutoCloseable {
    long size();

    /**
     * The memory itself, which dies with the lease. Ending a segment costs the JVM some microseconds, so for a
     * short-lived buffer prefer the accessors.
     */
    MemorySegment segment();

    long getLong(long offset);

    void putLong(long offset, long value);

    void get(long offset, byte[] target, int targetOffset, int count);

    void put(long offset, byte[] source, int sourceOffset, int count);

    default BufferSlice slice(long offset, long length) {
        return new BufferSlice(this, offset, length);
    }

    default BufferSlice all() {
        return slice(0, size());
    }

    /** A second lease on the same memory, to be released on its own. */
    Buffer retain();

    /**
     * Completes when every lease, operation and grant has let the memory go. A segment that the user registered is
     * deregistered by then, and its arena may be closed.
     */
    CompletionStage<Void> reclaimed();

    /** Ends this lease. Operations and grants under way keep the memory until they are over. May be repeated. */
    void release();

    /** Whether this lease has ended. Others on the same memory may not have. */
    boolean isReleased();

    @Override
    default void close() {
        release();
    }
}
