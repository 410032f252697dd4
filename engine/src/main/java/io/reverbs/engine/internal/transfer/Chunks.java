package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;

import io.reverbs.engine.Buffer;
import java.lang.foreign.MemorySegment;

/**
 * The chunks of a ring as a source or sink sees them, one at a time. It must not reach registered memory once its
 * transfer is over, and ending a segment interrupts every thread of the JVM. For a small object that costs more than a
 * copy, so those pass through the heap.
 */
sealed interface Chunks {
    int MAX_COPIED = 1 << 20;

    /** A range of the chunk with that number. */
    MemorySegment range(long number, int from, int to);

    /** Comes before the range of a chunk that the peer has filled. */
    default void load(long number, int length) {}

    /** Follows the filling of a chunk for the peer. */
    default void store(long number, int length) {}

    static Chunks of(Buffer ring, Layout layout, long objectLength) {
        return objectLength != UNKNOWN_LENGTH && objectLength <= MAX_COPIED
                ? new Copied(ring, layout, (int) Math.min(layout.chunkSize(), objectLength))
                : new InPlace(ring.segment(), layout);
    }

    static Chunks inline(byte[] object) {
        return new InPlace(MemorySegment.ofArray(object), Layout.whole(object.length));
    }

    /** The ring itself. */
    record InPlace(MemorySegment ring, Layout layout) implements Chunks {
        @Override
        public MemorySegment range(long number, int from, int to) {
            return ring.asSlice(layout.offset(number) + from, to - from);
        }
    }

    /** One array that stands for each chunk in turn. */
    final class Copied implements Chunks {
        private final Buffer ring;
        private final Layout layout;
        private final byte[] bytes;

        private Copied(Buffer ring, Layout layout, int size) {
            this.ring = ring;
            this.layout = layout;
            this.bytes = new byte[size];
        }

        @Override
        public MemorySegment range(long number, int from, int to) {
            return MemorySegment.ofArray(bytes).asSlice(from, to - from);
        }

        @Override
        public void load(long number, int length) {
            ring.get(layout.offset(number), bytes, 0, length);
        }

        @Override
        public void store(long number, int length) {
            ring.put(layout.offset(number), bytes, 0, length);
        }
    }
}
