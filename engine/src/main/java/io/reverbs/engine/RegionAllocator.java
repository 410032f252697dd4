package io.reverbs.engine;

import java.util.ArrayList;
import java.util.List;

/**
 * Lays out a region, such as a buffer or a peer's grant, from front to back. It deals only in offsets and touches no
 * memory. Room comes back by returning to a checkpoint. One thread uses it at a time.
 *
 * <pre>{@code
 * RegionAllocator layout = RegionAllocator.over(grant).reserve(0, 4096);
 * try (var _ = layout.scope()) {
 *     RemoteAddress record = layout.allocate(200, 64).in(grant);
 * }
 * }</pre>
 */
public final class RegionAllocator {
    /** Bytes of the region, by their offset from its first. */
    public record Range(long offset, long length) {
        public Range {
            if (offset < 0 || length < 0 || length > Long.MAX_VALUE - offset) {
                throw new IllegalArgumentException("No range has " + length + " bytes at offset " + offset);
            }
        }

        public long end() {
            return offset + length;
        }

        /**
         * Where it starts in the grant that {@code grant} points anywhere into.
         *
         * @throws OperationException if it leaves the grant
         */
        public RemoteAddress in(RemoteAddress grant) {
            return new RemoteAddress(grant.peer(), grant.grant(), grant.grantLength(), end()).plus(-length);
        }

        public BufferSlice in(Buffer buffer) {
            return buffer.slice(offset, length);
        }
    }

    /** A state to return to. It is good until the allocator returns to an earlier one. */
    public static final class Checkpoint {
        private final int depth;
        private final long position;

        private Checkpoint(int depth, long position) {
            this.depth = depth;
            this.position = position;
        }
    }

    /** Gives back, when it is closed, all that was allocated since it was opened. Closing may be repeated. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private final long end;
    private final List<Checkpoint> checkpoints = new ArrayList<>();
    private Range reserved = new Range(0, 0);
    private long position;

    /** Allocates from offset {@code start} of a region of {@code size} bytes. */
    public RegionAllocator(long start, long size) {
        if (start < 0 || start > size) {
            throw new IllegalArgumentException("Offset " + start + " is outside a region of " + size + " bytes");
        }
        this.position = start;
        this.end = size;
    }

    /** Allocates from {@code start} to the end of its grant. */
    public static RegionAllocator over(RemoteAddress start) {
        return new RegionAllocator(start.offset(), start.grantLength());
    }

    /** Sets aside the one range that allocations step over. It must lie in what is still free. */
    public RegionAllocator reserve(long offset, long length) {
        Range range = new Range(offset, length);
        if (reserved.length > 0) {
            throw new IllegalStateException(reserved + " is reserved already");
        }
        if (offset < position || range.end() > end) {
            throw new IllegalArgumentException(range + " is not within the free bytes, " + position + " to " + end);
        }
        reserved = range;
        return this;
    }

    /** As {@link #allocate(long, long)}, aligned to the 8 bytes that an atomic needs. */
    public Range allocate(long length) {
        return allocate(length, Long.BYTES);
    }

    /**
     * Takes the next free range.
     *
     * @param alignment a power of two, of which the offset will be a multiple
     * @throws OperationException with {@link Cause#OUT_OF_BOUNDS} if it does not fit; nothing has changed then
     */
    public Range allocate(long length, long alignment) {
        if (length < 1) {
            throw new IllegalArgumentException("A range holds at least one byte, not " + length);
        }
        if (alignment < 1 || Long.bitCount(alignment) != 1) {
            throw new IllegalArgumentException("An alignment is a power of two, not " + alignment);
        }
        Range range = fit(position, length, alignment);
        if (Math.max(range.offset, reserved.offset) < Math.min(range.end(), reserved.end())) {
            range = fit(reserved.end(), length, alignment);
        }
        position = range.end();
        return range;
    }

    /** The offset from which the next allocation looks for room. */
    public long position() {
        return position;
    }

    /** The bytes from {@link #position} on that are not reserved. */
    public long remaining() {
        return end - position - (position <= reserved.offset ? reserved.length : 0);
    }

    public Checkpoint checkpoint() {
        checkpoints.add(new Checkpoint(checkpoints.size(), position));
        return checkpoints.getLast();
    }

    /** Gives back all that was allocated since. See first that no operation on those bytes is still open. */
    public void restore(Checkpoint checkpoint) {
        if (!holds(checkpoint)) {
            throw new IllegalArgumentException(
                    "The checkpoint is another allocator's, or this one has since returned to an earlier one");
        }
        checkpoints.subList(checkpoint.depth + 1, checkpoints.size()).clear();
        position = checkpoint.position;
    }

    public Scope scope() {
        Checkpoint opened = checkpoint();
        return () -> {
            if (holds(opened)) {
                restore(opened);
                checkpoints.removeLast();
            }
        };
    }

    private boolean holds(Checkpoint checkpoint) {
        return checkpoint.depth < checkpoints.size() && checkpoints.get(checkpoint.depth) == checkpoint;
    }

    /** Compares with what is left and adds only afterwards, so that no sum can overflow. */
    private Range fit(long from, long length, long alignment) {
        long padding = -from & (alignment - 1);
        if (length > end - from - padding) {
            throw OperationException.refused(
                    Cause.OUT_OF_BOUNDS,
                    length + " bytes aligned to " + alignment + " do not fit between offsets " + from + " and " + end);
        }
        return new Range(from + padding, length);
    }
}
