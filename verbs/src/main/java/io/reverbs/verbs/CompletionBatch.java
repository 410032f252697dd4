package io.reverbs.verbs;

import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/**
 * The completions of one poll, read in place and overwritten by the next. One thread owns it at a time.
 *
 * <p>Of a failed completion only the id, the status and the queue pair mean anything, so the id must tell what the
 * request was.
 */
public final class CompletionBatch {
    // ibv_wc
    static final int ID = 0;
    static final int STATUS = 8;
    static final int OPCODE = 12;
    static final int LENGTH = 20;
    static final int IMMEDIATE = 24;
    static final int QUEUE_PAIR = 28;
    static final int FLAGS = 36;
    static final int BYTES = 48;
    static final int OPCODE_RECEIVE = 128;
    static final int FLAG_IMMEDIATE = 2;

    private final MemorySegment memory;
    private final long base;
    private final int capacity;
    private int size;

    public CompletionBatch(int capacity) {
        this.capacity = capacity;
        this.memory = Arena.ofAuto().allocate((long) capacity * BYTES, 64);
        this.base = memory.address();
    }

    public int size() {
        return size;
    }

    public int capacity() {
        return capacity;
    }

    public long id(int index) {
        try {
            return RawMemory.getLong(at(index) + ID);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public Status status(int index) {
        return Status.of(intAt(index, STATUS));
    }

    public int queuePair(int index) {
        return intAt(index, QUEUE_PAIR);
    }

    public boolean isReceive(int index) {
        return (intAt(index, OPCODE) & OPCODE_RECEIVE) != 0;
    }

    /** The bytes that a receive took, or that a write with an immediate wrote. */
    public int length(int index) {
        return intAt(index, LENGTH);
    }

    public boolean hasImmediate(int index) {
        return (intAt(index, FLAGS) & FLAG_IMMEDIATE) != 0;
    }

    public int immediate(int index) {
        return Integer.reverseBytes(intAt(index, IMMEDIATE));
    }

    /** For providers: where a native poll writes. Valid while the batch is reachable. */
    public long address() {
        return memory.address();
    }

    /** For providers: says how many entries are filled. */
    public void resize(int filled) {
        size = Objects.checkIndex(filled, capacity + 1);
    }

    /** For providers: appends an entry. */
    public void add(
            long id, Status status, int queuePair, boolean receive, int length, boolean hasImmediate, int immediate) {
        resize(size + 1);
        long entry = at(size - 1);
        RawMemory.putLong(entry + ID, id);
        RawMemory.putInt(entry + STATUS, status.ordinal());
        RawMemory.putInt(entry + OPCODE, receive ? OPCODE_RECEIVE : 0);
        RawMemory.putInt(entry + LENGTH, length);
        RawMemory.putInt(entry + IMMEDIATE, Integer.reverseBytes(immediate));
        RawMemory.putInt(entry + QUEUE_PAIR, queuePair);
        RawMemory.putInt(entry + FLAGS, hasImmediate ? FLAG_IMMEDIATE : 0);
    }

    /** The fence keeps the collector from freeing the memory under the last read of a batch. */
    private int intAt(int index, int field) {
        try {
            return RawMemory.getInt(at(index) + field);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private long at(int index) {
        return base + (long) Objects.checkIndex(index, size) * BYTES;
    }
}
