package io.reverbs.verbs.soft.internal.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The head of a packet, reused from one to the next. Decoding copies each field once and checks none. */
public final class Header {
    public static final int BYTES = 32;
    public static final int MAX_PAYLOAD = 256 * 1024;
    /** Sequence numbers and acknowledgements have 24 bits. */
    public static final int SEQUENCE_MASK = 0xff_ffff;

    // Kinds below READY are requests, numbered as their opcodes.
    /** The sender can receive. {@link #key} is its queue pair's number. */
    public static final int READY = 16;
    /** Carries only {@link #acknowledged}, and perhaps {@link #ACK_WANTED}. */
    public static final int ACK = 17;
    /** Data for the oldest unacknowledged request, a read or an atomic. Its last byte acknowledges that request. */
    public static final int RESPONSE = 18;
    /** Refuses the oldest unacknowledged request. {@link #key} is the status, {@link #immediate} the RNR timer. */
    public static final int NAK = 19;
    /** The sender's queue pair has moved to ERR or RESET. */
    public static final int BYE = 20;
    /** Kinds from here on belong to the wire, and the core treats them as an error. */
    public static final int FIRST_WIRE_KIND = 128;

    /** Flags the packet that starts a request. */
    public static final int FIRST = 1;

    public static final int ACK_WANTED = 2;

    private static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

    public int kind;
    public int psn;
    public int flags;
    /** How many requests the sender has finished on this link. */
    public int acknowledged;
    /** The bytes of payload that follow. */
    public int length;
    /** The bytes that the whole request moves. */
    public int total;

    public int key;
    public int immediate;
    public long address;

    /** Starts a packet afresh. */
    public Header reset(int newKind) {
        kind = newKind;
        psn = flags = acknowledged = length = total = key = immediate = 0;
        address = 0;
        return this;
    }

    public void encode(MemorySegment target, long offset) {
        target.set(WORD, offset, pair(kind | psn << 8, flags | acknowledged << 8));
        target.set(WORD, offset + 8, pair(length, total));
        target.set(WORD, offset + 16, pair(key, immediate));
        target.set(WORD, offset + 24, address);
    }

    public void decode(MemorySegment source, long offset) {
        long word = source.get(WORD, offset);
        kind = (int) word & 0xff;
        psn = (int) word >>> 8;
        flags = (int) (word >>> 32) & 0xff;
        acknowledged = (int) (word >>> 40);
        word = source.get(WORD, offset + 8);
        length = (int) word;
        total = (int) (word >>> 32);
        word = source.get(WORD, offset + 16);
        key = (int) word;
        immediate = (int) (word >>> 32);
        address = source.get(WORD, offset + 24);
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    public boolean hasValidLength() {
        return length >= 0 && length <= MAX_PAYLOAD;
    }

    private static long pair(int low, int high) {
        return Integer.toUnsignedLong(low) | (long) high << 32;
    }
}
