package io.reverbs.verbs.soft.internal.shm;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * The layout of one direction: three control words, each on cache lines of its own, then records.
 *
 * <p>A record is a stamp, a header and a payload. The stamp is its position mixed with a secret, so the reader finds a
 * new record on the line that holds its first bytes, and nobody has to clear old ones. A record that starts near the
 * end runs on into a margin instead of wrapping.
 */
final class Ring {
    static final int CAPACITY = 512 * 1024;
    static final int MAX_PAYLOAD = 64 * 1024;

    private static final int CACHE_LINE = 64;

    /** Two cache lines, which processors fetch as a pair. */
    static final int ALIGNMENT = 2 * CACHE_LINE;

    static final int CONSUMED = 0;
    static final int READER_ASLEEP = ALIGNMENT;
    static final int WRITER_ASLEEP = 2 * ALIGNMENT;
    static final int RECORDS = 3 * ALIGNMENT;
    static final int BYTES = RECORDS + CAPACITY + MAX_PAYLOAD + ALIGNMENT;

    static final int HEADER = Long.BYTES;
    static final int PAYLOAD = HEADER + Header.BYTES;

    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    final MemorySegment memory;

    private final long secret;

    Ring(MemorySegment memory, long secret) {
        this.memory = memory;
        this.secret = secret | Long.MIN_VALUE;
    }

    static long offset(long position) {
        return RECORDS + (position & (CAPACITY - 1));
    }

    static int recordBytes(int payload) {
        return (PAYLOAD + payload + ALIGNMENT - 1) & -ALIGNMENT;
    }

    boolean hasRecord(long position) {
        // Waiting on the second line too lets the two misses of a small record overlap.
        get(offset(position) + CACHE_LINE);
        return get(offset(position)) == (position ^ secret);
    }

    void publishRecord(long position) {
        set(offset(position), position ^ secret);
    }

    /**
     * Dirties each cache line of bytes that have been read. Between cores that share no cache, the writer overwrites
     * such a line several times as fast as one that both still hold.
     */
    void handBack(long offset, int length) {
        for (int line = 0; line < Math.ceilDiv(length, CACHE_LINE); line++) {
            memory.set(ValueLayout.JAVA_BYTE, offset + (long) line * CACHE_LINE, (byte) 0);
        }
    }

    long get(long offset) {
        return (long) WORD.getAcquire(memory, offset);
    }

    void set(long offset, long value) {
        WORD.setRelease(memory, offset, value);
    }

    /** Raises a flag. The caller must then look once more for what it is waiting for. */
    void fallAsleep(int flag) {
        set(flag, 1);
        VarHandle.fullFence();
    }

    /** After publishing something: whether the other end has to be woken for it. True once for each sleep. */
    boolean takeSleeper(int flag) {
        VarHandle.fullFence();
        return get(flag) != 0 && (long) WORD.getAndSet(memory, (long) flag, 0L) != 0;
    }

    void wake(int flag) {
        if (get(flag) != 0) {
            set(flag, 0);
        }
    }
}
