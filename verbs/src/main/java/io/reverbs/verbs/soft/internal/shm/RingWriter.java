package io.reverbs.verbs.soft.internal.shm;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;

/** The sending end of a ring. It looks at the reader's position only when it seems to be out of room. */
public final class RingWriter {
    public static final int MAX_PAYLOAD = Ring.MAX_PAYLOAD;

    private final Ring ring;
    private long position;
    private long limit = Ring.CAPACITY;
    private long flushed;
    /** The size of the record that was last refused, until there is room for it. */
    private int refusedBytes;

    RingWriter(Ring ring) {
        this.ring = ring;
    }

    public boolean write(Header header, MemorySegment payload, long offset) {
        int bytes = Ring.recordBytes(header.length);
        if (position + bytes > limit && !hasRoom(bytes)) {
            refusedBytes = bytes;
            return false;
        }
        long record = Ring.offset(position);
        MemorySegment.copy(payload, offset, ring.memory, record + Ring.PAYLOAD, header.length);
        header.encode(ring.memory, record + Ring.HEADER);
        ring.publishRecord(position);
        position += bytes;
        return true;
    }

    /** Returns whether the reader must be woken. */
    public boolean flush() {
        boolean wrote = flushed != position;
        flushed = position;
        return wrote && ring.takeSleeper(Ring.READER_ASLEEP);
    }

    /** Whether a write that was refused would now succeed. */
    public boolean isUnblocked() {
        return refusedBytes != 0 && hasRoom(refusedBytes);
    }

    public void forgetRefusal() {
        refusedBytes = 0;
    }

    /** Asks to be woken when there is room, if that is lacking. */
    public void fallAsleep() {
        if (refusedBytes != 0) {
            ring.fallAsleep(Ring.WRITER_ASLEEP);
        }
    }

    public void wake() {
        ring.wake(Ring.WRITER_ASLEEP);
    }

    private boolean hasRoom(int bytes) {
        // A reader that lies about its position can only stall itself, or lose its own data.
        limit = Math.clamp(ring.get(Ring.CONSUMED), limit - Ring.CAPACITY, position) + Ring.CAPACITY;
        return position + bytes <= limit;
    }
}
