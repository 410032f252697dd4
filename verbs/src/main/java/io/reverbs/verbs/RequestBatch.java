package io.reverbs.verbs;

import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A reusable chain of work requests, owned by one thread. It is written in the layout of libibverbs, so that provider
 * posts it as it stands and the others read it through the accessors.
 */
public abstract sealed class RequestBatch permits SendBatch, ReceiveBatch {
    // The head that ibv_send_wr and ibv_recv_wr share, then ibv_sge.
    static final int ID = 0;
    static final int NEXT = 8;
    static final int SEGMENTS = 16;
    static final int SEGMENT_COUNT = 24;
    static final int SEGMENT_ADDRESS = 0;
    static final int SEGMENT_LENGTH = 8;
    static final int SEGMENT_KEY = 12;
    static final int SEGMENT_BYTES = 16;

    private final MemorySegment memory;
    private final long base;
    private final int requestBytes;
    private final int stride;
    private final int capacity;
    private final int maxSegments;
    private int size;

    RequestBatch(int requestBytes, int capacity, int maxSegments) {
        if (capacity < 1 || maxSegments < 1 || maxSegments > 1024) {
            throw new IllegalArgumentException("A batch needs room for a request, and for 1 to 1024 segments in each");
        }
        this.requestBytes = requestBytes;
        this.stride = requestBytes + maxSegments * SEGMENT_BYTES;
        this.capacity = capacity;
        this.maxSegments = maxSegments;
        this.memory = Arena.ofAuto().allocate((long) stride * capacity, 64);
        this.base = memory.address();
    }

    public final int size() {
        return size;
    }

    public final boolean isFull() {
        return size == capacity;
    }

    public void clear() {
        size = 0;
    }

    /** For providers: the address of the first request. Valid while the batch is reachable. */
    public final long address() {
        return memory.address();
    }

    /** For providers: the address of a request. */
    public final long address(int request) {
        return at(request);
    }

    /** For providers that post a chain in parts: ends it after a request, or mends it there. */
    public final void linkToNext(int request, boolean linked) {
        RawMemory.putLong(at(request) + NEXT, linked ? at(request + 1) : 0);
    }

    /** For providers: the index of the request at {@code address}. */
    public final int indexOf(long address) {
        return (int) ((address - base) / stride);
    }

    public final long id(int request) {
        return RawMemory.getLong(at(request) + ID);
    }

    public final int segmentCount(int request) {
        return RawMemory.getInt(at(request) + SEGMENT_COUNT);
    }

    public final long segmentAddress(int request, int segment) {
        return RawMemory.getLong(at(request, segment) + SEGMENT_ADDRESS);
    }

    public final int segmentLength(int request, int segment) {
        return RawMemory.getInt(at(request, segment) + SEGMENT_LENGTH);
    }

    public final int segmentKey(int request, int segment) {
        return RawMemory.getInt(at(request, segment) + SEGMENT_KEY);
    }

    /** Starts a request and returns its address. */
    final long append(long id) {
        if (size == capacity) {
            throw new IllegalStateException("The batch is full at " + capacity + " requests");
        }
        long request = at(size++);
        if (size > 1) {
            RawMemory.putLong(request - stride + NEXT, request);
        }
        RawMemory.putLong(request + ID, id);
        RawMemory.putLong(request + NEXT, 0);
        RawMemory.putLong(request + SEGMENTS, request + requestBytes);
        RawMemory.putInt(request + SEGMENT_COUNT, 0);
        return request;
    }

    final void appendSegment(MemoryRegion region, long offset, int length) {
        MemorySegment registered = region.memory();
        Objects.checkFromIndexSize(offset, length, registered.byteSize());
        long request = at(size - 1);
        int count = RawMemory.getInt(request + SEGMENT_COUNT);
        long segment = at(size - 1, count);
        RawMemory.putLong(segment + SEGMENT_ADDRESS, registered.address() + offset);
        RawMemory.putInt(segment + SEGMENT_LENGTH, length);
        RawMemory.putInt(segment + SEGMENT_KEY, region.localKey());
        RawMemory.putInt(request + SEGMENT_COUNT, count + 1);
    }

    final void appendCopy(RequestBatch source, int request) {
        int count = Objects.checkIndex(source.segmentCount(request), maxSegments + 1);
        long copy = append(source.id(request));
        long segments = source.at(request) + source.requestBytes;
        MemorySegment.copy(RawMemory.ALL, segments, RawMemory.ALL, copy + requestBytes, (long) count * SEGMENT_BYTES);
        RawMemory.putInt(copy + SEGMENT_COUNT, count);
    }

    final long at(int request) {
        return base + (long) Objects.checkIndex(request, size) * stride;
    }

    private long at(int request, int segment) {
        return at(request) + requestBytes + (long) Objects.checkIndex(segment, maxSegments) * SEGMENT_BYTES;
    }
}
