package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One posted send request. A channel pools them, so a queue pair holds only those that it has outstanding. */
final class Request {
    /** An atomic's payload: what it adds or expects, then the replacement. */
    static final int OPERAND_BYTES = 16;

    static final ValueLayout.OfLong OPERAND = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private static final int SMALL_COPY = 64;

    final ScatterList local = new ScatterList(1);

    long id;
    Opcode opcode = Opcode.SEND;
    int flags;
    int psn;
    long remoteAddress;
    int key;
    int immediate;

    @Nullable
    SoftWindow window;

    @Nullable
    SoftRegion region;

    long boundLength;
    int access;

    /** A local fault, which ends the request once those before it have ended. */
    @Nullable
    Status fault;
    /** Whether a bind or an invalidate has run; going back for a receiver that was not ready must not repeat it. */
    boolean executed;

    @Nullable
    Request next;

    /** Inline data or operands. */
    private MemorySegment copy = MemorySegment.NULL;

    static boolean isAtomic(Opcode opcode) {
        return opcode == Opcode.FETCH_AND_ADD || opcode == Opcode.COMPARE_AND_SWAP;
    }

    static boolean fetches(Opcode opcode) {
        return opcode == Opcode.READ || isAtomic(opcode);
    }

    boolean isLocal() {
        return opcode == Opcode.BIND_WINDOW || opcode == Opcode.INVALIDATE;
    }

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    int length() {
        return (int) local.bytes();
    }

    /** The bytes that go to the peer. */
    int payloadBytes() {
        return isAtomic(opcode) ? OPERAND_BYTES : opcode == Opcode.READ ? 0 : length();
    }

    void copy(SendBatch batch, int index) {
        id = batch.id(index);
        opcode = batch.opcode(index);
        flags = batch.flags(index);
        immediate = opcode == Opcode.SEND_WITH_IMMEDIATE || opcode == Opcode.WRITE_WITH_IMMEDIATE
                ? batch.immediate(index)
                : 0;
        boolean addressed = opcode != Opcode.SEND && opcode != Opcode.SEND_WITH_IMMEDIATE;
        remoteAddress = addressed ? batch.remoteAddress(index) : 0;
        key = addressed ? batch.key(index) : 0;
        local.copy(batch, index);
        if (isAtomic(opcode)) {
            reserve(OPERAND_BYTES);
            copy.set(OPERAND, 0, batch.operand(index));
            copy.set(OPERAND, 8, opcode == Opcode.COMPARE_AND_SWAP ? batch.replacement(index) : 0);
        } else if (opcode == Opcode.BIND_WINDOW) {
            copyBind(batch, index);
        }
    }

    /** Takes the data now. As on a card, the keys' domain does not matter; but the memory must be known. */
    void copyInline(SendBatch batch, int index, KeyTable keys, Span span) {
        reserve(length());
        int position = 0;
        for (int i = 0; i < batch.segmentCount(index); i++) {
            int bytes = batch.segmentLength(index, i);
            if (!(keys.find(batch.segmentKey(index, i)) instanceof SoftRegion source)
                    || !source.locate(batch.segmentAddress(index, i), bytes, span)) {
                fault = Status.LOCAL_PROTECTION;
                return;
            }
            try {
                MemorySegment.copy(span.memory, span.offset, copy, position, bytes);
            } catch (IllegalStateException arenaClosed) {
                fault = Status.LOCAL_PROTECTION;
            }
            position += bytes;
        }
    }

    /** Points {@code span} at the payload from {@code position} on, as far as that is in one piece. */
    boolean locatePayload(SoftDomain domain, int position, Span span) {
        int left = payloadBytes() - position;
        if (left == 0 || has(SendBatch.INLINE) || isAtomic(opcode)) {
            span.set(copy, left == 0 ? 0 : position, left);
            return true;
        }
        return local.locate(domain, position, 0, span);
    }

    void forget() {
        window = null;
        region = null;
        fault = null;
        next = null;
        executed = false;
    }

    private void copyBind(SendBatch batch, int index) {
        boundLength = batch.boundLength(index);
        access = batch.boundAccess(index);
        if (batch.window(index) instanceof SoftWindow bound && batch.boundRegion(index) instanceof SoftRegion target) {
            bound.checkOpen();
            target.lifetime.checkOpen();
            window = bound;
            region = target;
        }
    }

    private void reserve(int bytes) {
        if (copy.byteSize() < bytes) {
            copy = MemorySegment.ofArray(new byte[bytes <= SMALL_COPY ? SMALL_COPY : Limits.INLINE_BYTES]);
        }
    }
}
