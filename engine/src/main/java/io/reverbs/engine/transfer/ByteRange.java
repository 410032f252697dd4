package io.reverbs.engine.transfer;

import java.io.Serializable;

/** A part of an object: {@code length} bytes from {@code offset} on, or all from there with {@link #TO_END}. */
public record ByteRange(long offset, long length) implements Serializable {
    public static final long TO_END = -1;
    /** The whole object. A PUT of it replaces the object. */
    public static final ByteRange ALL = from(0);

    public ByteRange {
        if (offset < 0 || length < TO_END || length > Long.MAX_VALUE - offset) {
            throw new IllegalArgumentException("No range has offset " + offset + " and length " + length);
        }
    }

    public static ByteRange from(long offset) {
        return new ByteRange(offset, TO_END);
    }

    /**
     * How many bytes this covers of an object of {@code size} bytes. A range that runs past the end is cut there.
     *
     * @throws TransferException with {@link TransferOutcome#BAD_RANGE} if it starts past the end
     */
    public long lengthIn(long size) {
        if (offset > size) {
            throw new TransferException(
                    TransferOutcome.BAD_RANGE, "offset " + offset + " is past the end of " + size + " bytes");
        }
        return length == TO_END ? size - offset : Math.min(length, size - offset);
    }
}
