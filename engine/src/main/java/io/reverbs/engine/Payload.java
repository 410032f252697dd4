package io.reverbs.engine;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/**
 * Bytes to send. They are copied before the call that takes them returns, except a large {@link BufferSlice}, which
 * the peer reads where it lies: leave that alone until its operation is done, or, after a tell or a reply, release
 * it unchanged. Bytes that cannot change, as in a {@code ByteString}, may be kept instead of copied. A received
 * {@link Message} is a payload too.
 */
public interface Payload {
    Payload EMPTY = of(new byte[0]);

    long length();

    /** Copies {@code count} bytes from {@code offset} on, and touches nothing else of {@code target}. */
    void copyTo(long offset, byte[] target, int targetOffset, int count);

    /** A view of the array, which may be filled and sent again and again. */
    static Payload of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    static Payload of(byte[] bytes, int start, int length) {
        Objects.checkFromIndexSize(start, length, bytes.length);
        return new Payload() {
            @Override
            public long length() {
                return length;
            }

            @Override
            public void copyTo(long offset, byte[] target, int targetOffset, int count) {
                System.arraycopy(bytes, start + (int) offset, target, targetOffset, count);
            }
        };
    }

    static Payload of(MemorySegment segment) {
        return new Payload() {
            @Override
            public long length() {
                return segment.byteSize();
            }

            @Override
            public void copyTo(long offset, byte[] target, int targetOffset, int count) {
                MemorySegment.copy(segment, ValueLayout.JAVA_BYTE, offset, target, targetOffset, count);
            }
        };
    }
}
