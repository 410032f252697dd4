package io.reverbs.engine;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A received message, read in place. It belongs to the loop and is valid only during the call that presents it;
 * afterwards it has no bytes. Numbers are little-endian.
 */
public interface Message extends Payload {
    byte getByte(long offset);

    int getInt(long offset);

    long getLong(long offset);

    /** Copies the whole message. */
    void copyTo(MemorySegment target, long targetOffset);

    /** The bytes, to keep. */
    byte[] toByteArray();

    /**
     * The buffer that a large message was read into, to keep without a copy; the caller must release it. Null if the
     * message came in packets.
     */
    @Nullable
    Buffer retainBuffer();
}
