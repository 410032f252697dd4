package io.reverbs.testkit.internal.device;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send request, from its post until its owner has evidence that the card is done with it. */
final class Work {
    /** Marks the ids under which requests go to the core, since a failed completion does not say what it is of. */
    private static final long TAG = 0x5e4dL << 48;

    /** Presents any address under any key, so that the core does the checking. */
    private record AnyMemory(int localKey) implements MemoryRegion {
        @Override
        public MemorySegment memory() {
            return RawMemory.ALL;
        }

        @Override
        public int remoteKey() {
            return localKey;
        }

        @Override
        public void close() {}
    }

    final long id;
    final long serial;
    final Opcode opcode;
    final boolean signalled;
    final int key;
    Card.@Nullable Doom doom;

    private final boolean inline;
    /** An address and a length for each segment. */
    private final long[] segments;

    Work(SendBatch batch, int index, long serial) {
        this.id = batch.id(index);
        this.serial = serial;
        this.opcode = batch.opcode(index);
        this.key = batch.key(index);
        this.signalled = (batch.flags(index) & SendBatch.SIGNALLED) != 0;
        this.inline = (batch.flags(index) & SendBatch.INLINE) != 0;
        this.segments = new long[2 * batch.segmentCount(index)];
        for (int i = 0; i < segments.length; i += 2) {
            segments[i] = batch.segmentAddress(index, i / 2);
            segments[i + 1] = batch.segmentLength(index, i / 2);
        }
    }

    static boolean isCoreId(long id) {
        return id >>> 48 == TAG >>> 48;
    }

    long coreId() {
        return TAG | serial;
    }

    boolean isInline() {
        return inline;
    }

    int bytes() {
        long sum = 0;
        for (int i = 1; i < segments.length; i += 2) {
            sum += segments[i];
        }
        return (int) sum;
    }

    boolean reaches(MemorySegment memory) {
        for (int i = 0; i < segments.length && !inline; i += 2) {
            if (Resource.overlaps(memory, segments[i], segments[i + 1])) {
                return true;
            }
        }
        return false;
    }

    /** Copies the request for the core. It is always signalled there, so that the card sees each one end. */
    void copy(SendBatch from, int index, SendBatch to) {
        long address = from.remoteAddress(index);
        switch (opcode) {
            case SEND, SEND_WITH_IMMEDIATE -> to.send(coreId());
            case WRITE, WRITE_WITH_IMMEDIATE -> to.write(coreId(), address, key);
            case READ -> to.read(coreId(), address, key);
            case FETCH_AND_ADD -> to.fetchAndAdd(coreId(), address, key, from.operand(index));
            case COMPARE_AND_SWAP ->
                to.compareAndSwap(coreId(), address, key, from.operand(index), from.replacement(index));
            case INVALIDATE -> to.invalidate(coreId(), key);
            case BIND_WINDOW -> {
                MemoryWindow window = ((SimulatedDomain.Window) from.window(index)).core;
                MemoryRegion region = ((SimulatedDomain.Region) from.boundRegion(index)).core;
                long offset = address - region.memory().address();
                to.bind(coreId(), window, key, region, offset, from.boundLength(index), from.boundAccess(index));
            }
        }
        if (opcode == Opcode.SEND_WITH_IMMEDIATE || opcode == Opcode.WRITE_WITH_IMMEDIATE) {
            to.withImmediate(from.immediate(index));
        }
        for (int i = 0; i < segments.length; i += 2) {
            to.local(new AnyMemory(from.segmentKey(index, i / 2)), segments[i], (int) segments[i + 1]);
        }
        to.flag(from.flags(index) | SendBatch.SIGNALLED);
    }

    @Override
    public String toString() {
        return opcode + " #" + serial + " of " + bytes();
    }
}
