package io.reverbs.verbs;

import io.reverbs.verbs.internal.RawMemory;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A chain of send requests. A verb starts a request, and what follows it adds to that request:
 * {@code batch.write(id, address, key).local(region, 0, 4096).flag(SIGNALLED)}.
 */
public final class SendBatch extends RequestBatch {
    /** Waits for earlier reads and atomics. */
    public static final int FENCE = 1;
    /** Completes also when it succeeds. */
    public static final int SIGNALLED = 2;
    /** The data is copied by the post, so its memory is free at once. */
    public static final int INLINE = 8;

    // ibv_send_wr
    static final int OPCODE = 28;
    static final int FLAGS = 32;
    static final int IMMEDIATE = 36;
    static final int REMOTE_ADDRESS = 40;
    static final int REMOTE_KEY = 48;
    static final int ATOMIC_OPERAND = 48;
    static final int ATOMIC_SWAP = 56;
    static final int ATOMIC_KEY = 64;
    static final int BIND_WINDOW = 80;
    static final int BIND_KEY = 88;
    static final int BIND_REGION = 96;
    static final int BIND_ADDRESS = 104;
    static final int BIND_LENGTH = 112;
    static final int BIND_ACCESS = 120;
    static final int BYTES = 128;

    private static final Opcode[] OPCODES = Opcode.values();

    private final @Nullable MemoryWindow[] windows;
    private final @Nullable MemoryRegion[] boundRegions;
    private boolean binds;

    public SendBatch(int capacity, int maxSegments) {
        super(BYTES, capacity, maxSegments);
        windows = new MemoryWindow[capacity];
        boundRegions = new MemoryRegion[capacity];
    }

    public SendBatch send(long id) {
        start(id, Opcode.SEND);
        return this;
    }

    public SendBatch write(long id, long remoteAddress, int remoteKey) {
        return remote(start(id, Opcode.WRITE), remoteAddress, REMOTE_KEY, remoteKey);
    }

    public SendBatch read(long id, long remoteAddress, int remoteKey) {
        return remote(start(id, Opcode.READ), remoteAddress, REMOTE_KEY, remoteKey);
    }

    /** The old value lands in the 8 bytes given to {@link #local}. */
    public SendBatch fetchAndAdd(long id, long remoteAddress, int remoteKey, long delta) {
        long request = start(id, Opcode.FETCH_AND_ADD);
        RawMemory.putLong(request + ATOMIC_OPERAND, delta);
        return remote(request, remoteAddress, ATOMIC_KEY, remoteKey);
    }

    /** The old value lands in the 8 bytes given to {@link #local}. */
    public SendBatch compareAndSwap(long id, long remoteAddress, int remoteKey, long expected, long replacement) {
        long request = start(id, Opcode.COMPARE_AND_SWAP);
        RawMemory.putLong(request + ATOMIC_OPERAND, expected);
        RawMemory.putLong(request + ATOMIC_SWAP, replacement);
        return remote(request, remoteAddress, ATOMIC_KEY, remoteKey);
    }

    /** Binds a free window under {@code key}, which differs from its initial key in the low 8 bits only. */
    public SendBatch bind(
            long id, MemoryWindow window, int key, MemoryRegion region, long offset, long length, int access) {
        Objects.checkFromIndexSize(offset, length, region.memory().byteSize());
        long request = start(id, Opcode.BIND_WINDOW);
        RawMemory.putInt(request + IMMEDIATE, 0); // Soft-RoCE refuses a bind that has one left from an earlier request.
        RawMemory.putInt(request + BIND_KEY, key);
        RawMemory.putLong(request + BIND_ADDRESS, region.memory().address() + offset);
        RawMemory.putLong(request + BIND_LENGTH, length);
        RawMemory.putInt(request + BIND_ACCESS, access);
        windows[size() - 1] = window;
        boundRegions[size() - 1] = region;
        binds = true;
        return this;
    }

    /** Frees the window that this queue pair bound under {@code key}. */
    public SendBatch invalidate(long id, int key) {
        RawMemory.putInt(start(id, Opcode.INVALIDATE) + IMMEDIATE, key);
        return this;
    }

    /** Adds local memory to the last request: the source of a send or write, the target of a read or atomic. */
    public SendBatch local(MemoryRegion region, long offset, int length) {
        appendSegment(region, offset, length);
        return this;
    }

    /** Makes the last send or write carry 32 bits to the peer's receive completion. */
    public SendBatch withImmediate(int value) {
        Opcode carrying = switch (opcode(size() - 1)) {
            case SEND -> Opcode.SEND_WITH_IMMEDIATE;
            case WRITE -> Opcode.WRITE_WITH_IMMEDIATE;
            default -> throw new IllegalStateException("Only a send or a write carries an immediate, and only one");
        };
        long request = at(size() - 1);
        RawMemory.putInt(request + OPCODE, carrying.ordinal());
        RawMemory.putInt(request + IMMEDIATE, Integer.reverseBytes(value));
        return this;
    }

    /** Adds flags to the last request. */
    public SendBatch flag(int flags) {
        RawMemory.putInt(at(size() - 1) + FLAGS, flags(size() - 1) | flags);
        return this;
    }

    @Override
    public void clear() {
        if (binds) {
            Arrays.fill(windows, 0, size(), null);
            Arrays.fill(boundRegions, 0, size(), null);
            binds = false;
        }
        super.clear();
    }

    public Opcode opcode(int request) {
        return OPCODES[RawMemory.getInt(at(request) + OPCODE)];
    }

    public int flags(int request) {
        return RawMemory.getInt(at(request) + FLAGS);
    }

    public int immediate(int request) {
        return Integer.reverseBytes(RawMemory.getInt(at(request) + IMMEDIATE));
    }

    /** The address in the peer's memory, or the start of the range that a bind covers. */
    public long remoteAddress(int request) {
        return RawMemory.getLong(at(request) + (opcode(request) == Opcode.BIND_WINDOW ? BIND_ADDRESS : REMOTE_ADDRESS));
    }

    /** The key that the request presents, binds or invalidates. */
    public int key(int request) {
        int field = switch (opcode(request)) {
            case FETCH_AND_ADD, COMPARE_AND_SWAP -> ATOMIC_KEY;
            case BIND_WINDOW -> BIND_KEY;
            case INVALIDATE -> IMMEDIATE;
            default -> REMOTE_KEY;
        };
        return RawMemory.getInt(at(request) + field);
    }

    /** What an atomic adds or expects. */
    public long operand(int request) {
        return RawMemory.getLong(at(request) + ATOMIC_OPERAND);
    }

    public long replacement(int request) {
        return RawMemory.getLong(at(request) + ATOMIC_SWAP);
    }

    public boolean hasBinds() {
        return binds;
    }

    public MemoryWindow window(int request) {
        return Objects.requireNonNull(windows[request]);
    }

    public MemoryRegion boundRegion(int request) {
        return Objects.requireNonNull(boundRegions[request]);
    }

    public long boundLength(int request) {
        return RawMemory.getLong(at(request) + BIND_LENGTH);
    }

    public int boundAccess(int request) {
        return RawMemory.getInt(at(request) + BIND_ACCESS);
    }

    /** For providers: fills in a bind's native handles just before the post, once both are known to be open. */
    public void resolveBind(int request, long window, long region) {
        RawMemory.putLong(at(request) + BIND_WINDOW, window);
        RawMemory.putLong(at(request) + BIND_REGION, region);
    }

    private long start(long id, Opcode opcode) {
        long request = append(id);
        RawMemory.putInt(request + OPCODE, opcode.ordinal());
        RawMemory.putInt(request + FLAGS, 0);
        return request;
    }

    private SendBatch remote(long request, long address, int keyField, int key) {
        RawMemory.putLong(request + REMOTE_ADDRESS, address);
        RawMemory.putInt(request + keyField, key);
        return this;
    }
}
