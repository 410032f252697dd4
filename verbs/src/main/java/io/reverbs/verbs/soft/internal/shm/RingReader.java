package io.reverbs.verbs.soft.internal.shm;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;

/** The receiving end of a ring. It reads in turns of bounded size, and tells the writer its position only now and then. */
public final class RingReader {
    private static final int TURN_BYTES = Ring.CAPACITY / 4;
    private static final int REPORT_BYTES = Ring.CAPACITY / 8;

    private static final int TIMED_BYTES = 16 * 1024;

    /** A copy this quick came through a cache that the writer shares, and handing its lines back would only cost time. */
    private static final int NEAR_BYTES_PER_NANO = 48;

    private final Ring ring;
    /** Of the next record. */
    private long position;

    private long reported;
    private long turnEnd;
    private long payloadOffset;
    private boolean reportedInTurn;
    private boolean corrupt;

    RingReader(Ring ring) {
        this.ring = ring;
    }

    public boolean hasRecord() {
        return !corrupt && ring.hasRecord(position);
    }

    /** Whether the writer has published something that is no record. */
    public boolean isCorrupt() {
        return corrupt;
    }

    public void beginTurn() {
        turnEnd = position + TURN_BYTES;
    }

    /** Returns whether the writer must be woken. */
    public boolean endTurn() {
        boolean madeRoom = reportedInTurn;
        reportedInTurn = false;
        return madeRoom && ring.takeSleeper(Ring.WRITER_ASLEEP);
    }

    public boolean receive(Header header) {
        if (position - reported >= REPORT_BYTES) {
            reported = position;
            reportedInTurn = true;
            ring.set(Ring.CONSUMED, position);
        }
        if (position >= turnEnd || !hasRecord()) {
            return false;
        }
        long record = Ring.offset(position);
        header.decode(ring.memory, record + Ring.HEADER);
        if (header.length < 0 || header.length > Ring.MAX_PAYLOAD) {
            corrupt = true;
            return false;
        }
        payloadOffset = record + Ring.PAYLOAD;
        position += Ring.recordBytes(header.length);
        return true;
    }

    public int read(MemorySegment target, long offset, int length) {
        boolean timed = length >= TIMED_BYTES;
        long start = timed ? System.nanoTime() : 0;
        MemorySegment.copy(ring.memory, payloadOffset, target, offset, length);
        if (!timed || (System.nanoTime() - start) * NEAR_BYTES_PER_NANO > length) {
            ring.handBack(payloadOffset, length);
        }
        return skip(length);
    }

    public int skip(int length) {
        payloadOffset += length;
        return length;
    }

    /** Asks to be woken for the next record. */
    public void fallAsleep() {
        ring.fallAsleep(Ring.READER_ASLEEP);
    }

    public void wake() {
        ring.wake(Ring.READER_ASLEEP);
    }
}
