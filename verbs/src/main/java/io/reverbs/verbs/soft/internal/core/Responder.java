package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.soft.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Executes the peer's requests for one generation of a queue pair, in order, and answers them. */
final class Responder implements Sink {
    /** What becomes of a request packet. */
    enum Verdict {
        TAKE,
        DROP,
        /** Offer it again in the next pass. */
        DEFER,
        MALFORMED
    }

    private static final Opcode[] OPCODES = Opcode.values();
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    private final SoftQueuePair owner;
    private final Connection connection;
    private final Span span;
    private final Responses responses = new Responses();
    private final ReceiveQueue.Receive receive = new ReceiveQueue.Receive(1);
    private final MemorySegment operands = MemorySegment.ofArray(new byte[Request.OPERAND_BYTES]);

    private int expectedPsn;
    private int finished;
    private boolean holdsReceive;
    /** Whether the peer has been, or will be, told why requests are being dropped. */
    private boolean refusing;
    /** Whether the refusal is final: the queue pair fails once it is sent. */
    private boolean rejected;

    private @Nullable Status unsentRefusal;

    // The request that is arriving.
    private boolean executing;
    private Opcode opcode = Opcode.SEND;
    private int key;
    private int immediate;
    private long address;
    private int total;
    private int payloadBytes;
    private int position;
    private int duplicateBytes;

    Responder(SoftQueuePair owner, Connection connection) {
        this.owner = owner;
        this.connection = connection;
        this.span = owner.channel.span;
    }

    static boolean isRequest(int kind) {
        return kind <= Opcode.FETCH_AND_ADD.ordinal();
    }

    int expectedPsn() {
        return expectedPsn;
    }

    void expect(int psn) {
        expectedPsn = psn;
    }

    /** How many requests the peer may take as finished. */
    int acknowledged() {
        Responses.Response unanswered = responses.oldest();
        return unanswered == null ? finished : unanswered.sequence;
    }

    boolean hasWork() {
        return responses.oldest() != null || unsentRefusal != null;
    }

    boolean isBusy() {
        return executing || hasWork();
    }

    /** Starts to count afresh, for a new link. */
    void restart() {
        finished = 0;
        duplicateBytes = 0;
        refusing = false;
    }

    Verdict onRequest(Header header) {
        if (rejected) {
            return Verdict.DROP;
        }
        if (executing) {
            boolean continues = !header.has(Header.FIRST) && header.psn == expectedPsn;
            return continues && header.length <= payloadBytes - position ? Verdict.TAKE : Verdict.MALFORMED;
        }
        if (duplicateBytes > 0) {
            return skipDuplicate(header.length);
        }
        if (!header.has(Header.FIRST)) {
            return refusing ? Verdict.DROP : Verdict.MALFORMED;
        }
        opcode = OPCODES[header.kind];
        total = header.total;
        payloadBytes = Request.isAtomic(opcode) ? Request.OPERAND_BYTES : opcode == Opcode.READ ? 0 : total;
        if (total < 0 || header.length > payloadBytes) {
            return Verdict.MALFORMED;
        }
        if (header.psn != expectedPsn) {
            return outOfSequence(header);
        }
        key = header.key;
        immediate = header.immediate;
        address = header.address;
        position = 0;
        Verdict verdict = admit();
        executing = verdict == Verdict.TAKE;
        refusing &= !executing;
        return verdict;
    }

    /** Sends one packet of what is owed, and returns whether it could. */
    boolean step() {
        Responses.Response response = responses.oldest();
        if (response != null) {
            return answer(response);
        }
        if (unsentRefusal != null) {
            Header header = owner.channel.outgoing.reset(Header.NAK);
            header.key = unsentRefusal.ordinal();
            header.immediate = owner.settings.minRnrTimer();
            if (connection.send(header)) {
                unsentRefusal = null;
                if (rejected) {
                    connection.onRejectionSent();
                }
            }
        }
        return false;
    }

    /** Ends the receive that a request has taken, if there is one. */
    void failReceive(Status status) {
        if (holdsReceive) {
            holdsReceive = false;
            owner.completions.addReceive(receive.id, status, owner.number(), 0, false, 0);
        }
    }

    @Override
    public boolean locate(Span target) {
        if (Request.isAtomic(opcode)) {
            target.set(operands, position, payloadBytes - position);
            return true;
        }
        if (isSend()) {
            return receive.memory.locate(owner.receives.domain, position, Access.LOCAL_WRITE, target);
        }
        return reach(key, address + position, total - position, Access.REMOTE_WRITE);
    }

    @Override
    public void advance(int bytes) {
        position += bytes;
    }

    @Override
    public void onFault() {
        if (isSend()) {
            failReceive(Status.LOCAL_PROTECTION);
        }
        reject(isSend() ? Status.REMOTE_OPERATION : Status.REMOTE_ACCESS);
    }

    @Override
    public void onPacketEnd() {
        if (position < payloadBytes) {
            return;
        }
        executing = false;
        if (!holdsReceive) {
            owner.channel.countServed();
        }
        if (Request.isAtomic(opcode)) {
            if (!executeAtomic()) {
                reject(Status.REMOTE_ACCESS);
                return;
            }
        } else if (opcode == Opcode.READ) {
            responses.add(finished, false, key, address, total);
        } else if (holdsReceive) {
            holdsReceive = false;
            boolean hasImmediate = opcode != Opcode.SEND;
            owner.completions.addReceive(receive.id, Status.SUCCESS, owner.number(), total, hasImmediate, immediate);
        }
        finished++;
        expectedPsn = (expectedPsn + 1) & Header.SEQUENCE_MASK;
    }

    /** A send or write from the past counts as a duplicate. Anything else is never accepted. */
    private Verdict outOfSequence(Header header) {
        boolean behind = (header.psn - expectedPsn) << 8 < 0;
        if (behind && !Request.fetches(opcode) && !refusing) {
            duplicateBytes = total;
            return skipDuplicate(header.length);
        }
        if (!refusing) {
            refuse(Status.RETRY_EXCEEDED);
        }
        return Verdict.DROP;
    }

    private Verdict skipDuplicate(int bytes) {
        duplicateBytes -= bytes;
        if (duplicateBytes == 0) {
            finished++;
        }
        return duplicateBytes < 0 ? Verdict.MALFORMED : Verdict.DROP;
    }

    private Verdict admit() {
        if (Request.fetches(opcode)) {
            boolean atomic = opcode != Opcode.READ;
            if (responses.isFull() || (atomic && (total != Long.BYTES || address % Long.BYTES != 0))) {
                return reject(Status.REMOTE_INVALID_REQUEST);
            }
            boolean allowed = reach(key, address, total, atomic ? Access.REMOTE_ATOMIC : Access.REMOTE_READ);
            return allowed ? Verdict.TAKE : reject(Status.REMOTE_ACCESS);
        }
        if (!isSend() && !reach(key, address, total, Access.REMOTE_WRITE)) {
            return reject(Status.REMOTE_ACCESS);
        }
        if (opcode == Opcode.WRITE) {
            return Verdict.TAKE;
        }
        holdsReceive = owner.receives.take(receive);
        if (!holdsReceive) {
            return owner.channel.mayGetReceivesSoon() ? Verdict.DEFER : refuse(Status.RNR_RETRY_EXCEEDED);
        }
        if (isSend() && total > receive.memory.bytes()) {
            failReceive(Status.LOCAL_LENGTH);
            return reject(Status.REMOTE_INVALID_REQUEST);
        }
        return Verdict.TAKE;
    }

    private boolean executeAtomic() {
        if (!reach(key, address, Long.BYTES, Access.REMOTE_ATOMIC)) {
            return false;
        }
        long operand = operands.get(Request.OPERAND, 0);
        try {
            long old = opcode == Opcode.FETCH_AND_ADD
                    ? (long) WORD.getAndAdd(span.memory, span.offset, operand)
                    : (long) WORD.compareAndExchange(
                            span.memory, span.offset, operand, operands.get(Request.OPERAND, 8));
            responses.add(finished, true, 0, 0, Long.BYTES).oldValue.set(Request.OPERAND, 0, old);
            return true;
        } catch (IllegalStateException arenaClosed) {
            return false;
        }
    }

    private boolean answer(Responses.Response response) {
        if (response.atomic) {
            span.set(response.oldValue, Long.BYTES - response.bytesLeft, response.bytesLeft);
        } else if (!reach(response.key, response.address, response.bytesLeft, Access.REMOTE_READ)) {
            return abandon(response);
        }
        Header header = owner.channel.outgoing.reset(Header.RESPONSE);
        int bytes = Math.min(response.bytesLeft, connection.maxPayload());
        header.length = bytes;
        try {
            if (!connection.send(header, span.memory, span.offset)) {
                return false;
            }
        } catch (IllegalStateException arenaClosed) {
            return abandon(response);
        }
        response.address += bytes;
        response.bytesLeft -= bytes;
        if (response.bytesLeft == 0) {
            responses.removeOldest();
        }
        return true;
    }

    /** The key was revoked under a read: that read is rejected after all, and none after it is answered. */
    private boolean abandon(Responses.Response response) {
        finished = response.sequence;
        responses.clear();
        reject(Status.REMOTE_ACCESS);
        return true;
    }

    /** Points the span at what the peer asks for. An empty range needs no key. */
    private boolean reach(int presented, long start, int bytes, int access) {
        if (bytes == 0) {
            span.set(MemorySegment.NULL, 0, 0);
            return true;
        }
        return owner.domain.locateForPeer(owner, presented, start, bytes, access, span);
    }

    private boolean isSend() {
        return opcode == Opcode.SEND || opcode == Opcode.SEND_WITH_IMMEDIATE;
    }

    private Verdict reject(Status status) {
        rejected = true;
        executing = false;
        connection.dropPacketFor(this);
        return refuse(status);
    }

    private Verdict refuse(Status status) {
        refusing = true;
        unsentRefusal = status;
        return Verdict.DROP;
    }
}
