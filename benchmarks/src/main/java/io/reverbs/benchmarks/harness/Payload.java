package io.reverbs.benchmarks.harness;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;

/**
 * Writes and checks the messages of one size. Immutable.
 *
 * <p>A message is a fixed random body with stamps that depend on its sequence number: the first 64 bytes, a word in
 * every 4 KiB and the last word. Every stamp of every message is checked. The body is compared for one message in 64,
 * so that the benchmark times the transport rather than the comparison.
 */
public final class Payload {
    public static final int REPLY_BYTES = 64;
    public static final Payload REPLY = new Payload(REPLY_BYTES);

    private static final int HEAD_BYTES = 64;
    private static final int STAMP_STRIDE = 4096;
    private static final int COMPARE_BODY_EVERY = 64;
    private static final long SPREAD = 0x9E3779B97F4A7C15L;

    private final int size;
    private final int lastWord;
    private final MemorySegment body;

    public Payload(int size) {
        this.size = size;
        this.lastWord = size - Long.BYTES;
        byte[] bytes = new byte[size];
        new SplittableRandom(size).nextBytes(bytes);
        this.body = MemorySegment.ofArray(bytes);
    }

    public int size() {
        return size;
    }

    /** Writes a whole message. */
    public void write(MemorySegment to, long offset, long sequence) {
        if (hasBody()) {
            MemorySegment.copy(body, 0, to, offset, size);
        }
        stamp(to, offset, sequence);
    }

    /** Turns a message that was written here before into the one with this sequence number. */
    public void stamp(MemorySegment to, long offset, long sequence) {
        if (size == HEAD_BYTES) {
            stampWords(to, offset, sequence, HEAD_BYTES);
        } else if (hasBody()) {
            stampWords(to, offset, sequence, HEAD_BYTES);
            for (int at = STAMP_STRIDE; at + Long.BYTES <= lastWord; at += STAMP_STRIDE) {
                to.set(JAVA_LONG_UNALIGNED, offset + at, word(sequence, at));
            }
            to.set(JAVA_LONG_UNALIGNED, offset + lastWord, word(sequence, lastWord));
        } else {
            stampWords(to, offset, sequence, size);
            for (int at = size & -Long.BYTES; at < size; at++) {
                to.set(JAVA_BYTE, offset + at, (byte) word(sequence, at));
            }
        }
    }

    /** Throws unless these bytes are the message with this sequence number. */
    public void check(MemorySegment from, long offset, int length, long sequence) {
        check(from, offset, length, sequence, sequence);
    }

    /** As above, where the same message comes again and again, and {@code count} says how often it has. */
    public void check(MemorySegment from, long offset, int length, long sequence, long count) {
        if (length != size || differences(from, offset, sequence, comparesBody(count)) != 0) {
            throw new RunFailure("expected message " + sequence + " of " + size + " bytes, but the " + length
                    + " bytes that came differ: a message was lost, doubled or corrupted");
        }
    }

    /** Whether every byte of this message is checked, and not only its stamps. */
    public static boolean comparesBody(long sequence) {
        return sequence % COMPARE_BODY_EVERY == 0;
    }

    /** Copies the stamps of a message with a body, for a transport that gives no segment to check in place. */
    public void copyStamps(LongUnaryOperator wordAt, MemorySegment to) {
        for (int at = 0;
                at + Long.BYTES <= lastWord;
                at += at < HEAD_BYTES ? Long.BYTES : STAMP_STRIDE - at % STAMP_STRIDE) {
            to.set(JAVA_LONG_UNALIGNED, at, wordAt.applyAsLong(at));
        }
        to.set(JAVA_LONG_UNALIGNED, lastWord, wordAt.applyAsLong(lastWord));
    }

    private long differences(MemorySegment from, long offset, long sequence, boolean whole) {
        if (size == HEAD_BYTES) {
            return wordDifferences(from, offset, sequence, HEAD_BYTES);
        }
        if (hasBody()) {
            return wordDifferences(from, offset, sequence, HEAD_BYTES) | bodyDifferences(from, offset, sequence, whole);
        }
        long bits = wordDifferences(from, offset, sequence, size);
        for (int at = size & -Long.BYTES; at < size; at++) {
            bits |= from.get(JAVA_BYTE, offset + at) ^ (byte) word(sequence, at);
        }
        return bits;
    }

    private long bodyDifferences(MemorySegment from, long offset, long sequence, boolean whole) {
        long bits = 0;
        for (int start = HEAD_BYTES, next = STAMP_STRIDE; start < size; next += STAMP_STRIDE) {
            int stamp = next + Long.BYTES <= lastWord ? next : lastWord;
            bits |= from.get(JAVA_LONG_UNALIGNED, offset + stamp) ^ word(sequence, stamp);
            if (whole) {
                bits |= MemorySegment.mismatch(from, offset + start, offset + stamp, body, start, stamp) + 1;
            }
            start = stamp + Long.BYTES;
        }
        return bits;
    }

    private boolean hasBody() {
        return lastWord >= HEAD_BYTES;
    }

    private static void stampWords(MemorySegment to, long offset, long sequence, int bytes) {
        for (int at = 0; at <= bytes - Long.BYTES; at += Long.BYTES) {
            to.set(JAVA_LONG_UNALIGNED, offset + at, word(sequence, at));
        }
    }

    private static long wordDifferences(MemorySegment from, long offset, long sequence, int bytes) {
        long bits = 0;
        for (int at = 0; at <= bytes - Long.BYTES; at += Long.BYTES) {
            bits |= from.get(JAVA_LONG_UNALIGNED, offset + at) ^ word(sequence, at);
        }
        return bits;
    }

    private static long word(long sequence, int at) {
        return sequence + at * SPREAD;
    }
}
