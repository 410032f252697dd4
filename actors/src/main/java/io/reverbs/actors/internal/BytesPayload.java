package io.reverbs.actors.internal;

import io.reverbs.engine.internal.Unchanging;
import java.lang.foreign.MemorySegment;
import org.apache.pekko.util.ByteString;

/** A payload that cannot change, and so crosses to a loop without a copy. */
public record BytesPayload(ByteString bytes) implements Unchanging {
    @Override
    public long length() {
        return bytes.size();
    }

    @Override
    public void copyTo(long offset, byte[] target, int targetOffset, int count) {
        (offset == 0 ? bytes : bytes.drop((int) offset)).copyToArray(target, targetOffset, count);
    }

    @Override
    public void copyTo(int offset, MemorySegment target) {
        bytes.slice(offset, offset + (int) target.byteSize()).copyToBuffer(target.asByteBuffer());
    }
}
