package io.reverbs.engine;

import java.util.Objects;

/** A range of a buffer. It owns nothing. */
public record BufferSlice(Buffer buffer, long offset, long length) implements Payload {
    public BufferSlice {
        Objects.checkFromIndexSize(offset, length, buffer.size());
    }

    @Override
    public void copyTo(long from, byte[] target, int targetOffset, int count) {
        buffer.get(offset + Objects.checkFromIndexSize(from, count, length), target, targetOffset, count);
    }
}
