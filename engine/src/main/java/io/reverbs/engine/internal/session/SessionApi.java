package io.reverbs.engine.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.reverbs.config.SessionSettings;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.PeerText;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.verbs.Opcode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The door to a session: checks what users ask for, and turns it into frames and accesses. */
final class SessionApi implements LoopSession {
    private final SessionMachine session;
    private final LoopHost host;
    private final SessionSettings settings;
    private final Outbox outbox;
    private final Operations operations;
    private boolean finished;
    private boolean roomAwaited;
    private Duration lastTimeout = NO_TIMEOUT;
    private long lastTimeoutNanos = Long.MAX_VALUE;

    SessionApi(SessionMachine session) {
        this.session = session;
        this.host = session.host;
        this.settings = session.settings;
        this.outbox = session.outbox;
        this.operations = session.operations;
    }

    @Override
    public SessionInfo info() {
        return session.info;
    }

    @Override
    public boolean tell(Payload message) {
        if (!admit(true)) {
            return false;
        }
        append(Wire.MESSAGE, 0, message, null);
        return true;
    }

    @Override
    public boolean send(Payload message, Duration timeout, OperationListener listener, long context) {
        Operation operation = open(true, timeout, listener, context);
        if (operation == null) {
            return false;
        }
        try {
            appendAwaited(message, operation);
            return true;
        } catch (RuntimeException failure) {
            throw discard(operation, failure);
        }
    }

    @Override
    public boolean request(Payload request, Duration timeout, OperationListener listener, long context) {
        Operation operation = open(true, timeout, listener, context);
        if (operation == null) {
            return false;
        }
        try {
            operation.request = true;
            append(Wire.REQUEST, operation.id, request, operation);
            return true;
        } catch (RuntimeException failure) {
            throw discard(operation, failure);
        }
    }

    @Override
    public boolean reply(long requestId, Payload reply) {
        checkThread();
        if (session.closure() != null) {
            return false;
        }
        if (outbox.unsent() >= settings.sendQueueSize()) {
            appendFailure(requestId, Payload.EMPTY);
            return refuse();
        }
        append(Wire.REPLY, requestId, reply, null);
        return true;
    }

    @Override
    public void fail(long requestId, String detail) {
        checkThread();
        String text = detail.isEmpty() ? "the handler failed it" : PeerText.clean(detail);
        appendFailure(requestId, Payload.of(text.getBytes(UTF_8)));
    }

    @Override
    public boolean read(
            RemoteAddress from, BufferSlice into, Duration timeout, OperationListener listener, long context) {
        return transfer(Opcode.READ, into, from, open(false, timeout, listener, context));
    }

    @Override
    public boolean write(
            BufferSlice from, RemoteAddress to, Duration timeout, OperationListener listener, long context) {
        return transfer(Opcode.WRITE, from, to, open(false, timeout, listener, context));
    }

    @Override
    public boolean fetchAndAdd(
            RemoteAddress counter, long delta, Duration timeout, OperationListener listener, long context) {
        return atomic(Opcode.FETCH_AND_ADD, counter, delta, 0, open(false, timeout, listener, context));
    }

    @Override
    public boolean compareAndSwap(
            RemoteAddress counter,
            long expected,
            long replacement,
            Duration timeout,
            OperationListener listener,
            long context) {
        return atomic(Opcode.COMPARE_AND_SWAP, counter, expected, replacement, open(false, timeout, listener, context));
    }

    @Override
    public boolean run(Chain chain, Duration timeout, OperationListener listener, long context) {
        if (chain.links().isEmpty() && chain.notice().isEmpty()) {
            throw new IllegalArgumentException("The chain is empty");
        }
        Operation operation = open(chain.notice().isPresent(), timeout, listener, context);
        if (operation == null) {
            return false;
        }
        try {
            session.accesses.chain(operation, chain);
            chain.notice().ifPresent(notice -> appendAwaited(notice, operation));
            return true;
        } catch (RuntimeException failure) {
            throw discard(operation, failure);
        }
    }

    @Override
    public Grant grant(BufferSlice range, GrantTerms terms) {
        checkThread();
        if (session.closure() != null) {
            throw notOpen();
        }
        return session.grants.grant(range, terms);
    }

    @Override
    public boolean isWritable() {
        checkThread();
        boolean writable = hasAmpleRoom();
        roomAwaited |= !writable;
        return writable;
    }

    @Override
    public boolean isOpen() {
        checkThread();
        return session.isOpen();
    }

    @Override
    public boolean isIdle() {
        checkThread();
        return operations.count() == 0
                && session.grants.count() == 0
                && outbox.unsent() == 0
                && session.inbox.isEmpty();
    }

    @Override
    public void pause() {
        checkThread();
        session.inbox.setPaused(true);
    }

    @Override
    public void resume() {
        checkThread();
        session.inbox.setPaused(false);
        session.wake();
    }

    @Override
    public void finish() {
        checkThread();
        if (!finished && session.isOpen()) {
            finished = true;
            signal(Wire.FINISH);
        }
    }

    @Override
    public void close() {
        checkThread();
        session.close();
    }

    @Override
    public void abort(String detail) {
        checkThread();
        session.end(CloseReason.ABORTED, detail);
    }

    /** Returns the frame's position. */
    long signal(int type) {
        session.wake();
        return outbox.append(type | Wire.PROMPT, 0, Payload.EMPTY, 0);
    }

    /** Tells a handler that was waiting for room if there is some. */
    void offerRoom() {
        if (isRoomDue()) {
            roomAwaited = false;
            session.presenter.writable();
        }
    }

    void wakeIfRoomReturned() {
        if (isRoomDue()) {
            session.wake();
        }
    }

    private boolean isRoomDue() {
        return roomAwaited && session.isOpen() && hasAmpleRoom();
    }

    private boolean hasAmpleRoom() {
        return outbox.unsent() < Math.min(settings.window(), settings.sendQueueSize())
                && operations.count() < settings.maxOperations();
    }

    private boolean admit(boolean hasMessage) {
        checkThread();
        if (!session.isOpen()) {
            throw notOpen();
        }
        if (hasMessage && finished) {
            throw new IllegalStateException("This end has finished sending");
        }
        session.wake();
        host.markBusy();
        return !hasMessage || outbox.unsent() < settings.sendQueueSize() || refuse();
    }

    private @Nullable Operation open(boolean hasMessage, Duration timeout, OperationListener listener, long context) {
        if (!admit(hasMessage) || (operations.count() >= settings.maxOperations() && !refuse())) {
            return null;
        }
        return operations.open(host.after(nanos(timeout)), requireNonNull(listener), context);
    }

    @SuppressWarnings("ReferenceEquality") // Callers pass the same constant over and over.
    private long nanos(Duration timeout) {
        if (timeout != lastTimeout) {
            if (!timeout.isPositive()) {
                throw new IllegalArgumentException("A timeout must be positive, not " + timeout);
            }
            lastTimeout = timeout;
            lastTimeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
        }
        return lastTimeoutNanos;
    }

    private boolean refuse() {
        roomAwaited = true;
        host.add(Counter.OPERATIONS_REFUSED, 1);
        return false;
    }

    private RuntimeException discard(Operation operation, RuntimeException failure) {
        operations.discard(operation);
        return failure;
    }

    private boolean transfer(Opcode opcode, BufferSlice local, RemoteAddress remote, @Nullable Operation operation) {
        if (operation == null) {
            return false;
        }
        try {
            session.accesses.transfer(operation, opcode, local, remote);
            return true;
        } catch (RuntimeException failure) {
            throw discard(operation, failure);
        }
    }

    private boolean atomic(
            Opcode opcode, RemoteAddress counter, long operand, long replacement, @Nullable Operation operation) {
        if (operation == null) {
            return false;
        }
        try {
            session.accesses.atomic(operation, opcode, counter, operand, replacement);
            return true;
        } catch (RuntimeException failure) {
            throw discard(operation, failure);
        }
    }

    private void appendAwaited(Payload message, Operation operation) {
        append(Wire.MESSAGE | Wire.PROMPT, 0, message, operation);
        operations.awaitAcknowledgement(operation, outbox.end());
    }

    /** A failure may go past the queue's size, but not without end: then the request is left to its deadline. */
    private void appendFailure(long requestId, Payload detail) {
        if (session.closure() == null && outbox.unsent() - settings.maxMessageSize() < 2 * settings.sendQueueSize()) {
            outbox.append(Wire.FAILURE, requestId, detail, (int) detail.length());
            session.wake();
        }
    }

    private void append(int typeAndFlags, long id, Payload payload, @Nullable Operation operation) {
        long length = payload.length();
        if (length < 0 || length > settings.maxMessageSize()) {
            throw OperationException.refused(
                    Cause.TOO_LARGE,
                    length + " bytes exceed reverbs.session.max-message-size = " + settings.maxMessageSize());
        }
        long frame = length >= settings.zeroCopyThreshold()
                        && payload instanceof BufferSlice slice
                        && session.grants.canLend()
                ? appendLoan(typeAndFlags, id, slice, operation)
                : outbox.append(typeAndFlags, id, payload, (int) length);
        if (operation != null) {
            operation.frame = frame;
        }
        host.add(Counter.MESSAGES_SENT, 1);
        session.wake();
    }

    private long appendLoan(int typeAndFlags, long id, BufferSlice slice, @Nullable Operation operation) {
        LocalGrant grant = session.grants.lend(slice);
        ByteBuffer body = ByteBuffer.allocate(Wire.PULL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Payload pull = Payload.of(body.putLong(grant.id).putLong(slice.length()).array());
        long frame = outbox.append(typeAndFlags | Wire.PULL | Wire.PROMPT, id, pull, Wire.PULL_BYTES);
        Hold loan = session.grants.lentFor(grant, frame);
        if (operation != null) {
            operation.holds.add(loan);
        }
        return frame;
    }

    private OperationException notOpen() {
        SessionEvent.Closed closure = session.closure();
        return closure == null
                ? new OperationException(Outcome.NOT_EXECUTED, CloseReason.GRACEFUL, "the session is closing")
                : new OperationException(Outcome.NOT_EXECUTED, closure.reason(), closure.detail());
    }

    private void checkThread() {
        if (!host.isCurrentThread()) {
            throw new IllegalStateException(
                    "A LoopSession may be used only on its loop. Use Session from other threads.");
        }
    }
}
