package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.internal.loop.Timer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A session's open operations, and the one place where each of them ends. */
final class Operations {
    private static final int SLOT_BITS = 24;
    private static final Operation[] NONE = {};
    /** A sweep visits every slot, so a very large table waits this long a slot before the next one. */
    private static final long SWEEP_PAUSE_NANOS = 100;

    private static final int SWEEP_FREELY_BELOW = 4096;

    private final SessionMachine session;
    private final Timer expiry;
    /** Pairs of a position and the id of the operation that awaits its acknowledgement. */
    private final LongQueue unacknowledged = new LongQueue();

    private Operation[] slots = NONE;
    private int[] free = {};
    private int freeCount;
    private long serial;

    Operations(SessionMachine session) {
        this.session = session;
        this.expiry = session.timer(this::sweep);
    }

    int count() {
        return slots.length - freeCount;
    }

    long started() {
        return serial;
    }

    Operation open(long deadline, OperationListener listener, long context) {
        if (freeCount == 0) {
            grow();
        }
        Operation operation = slots[free[--freeCount]];
        operation.id = (++serial << SLOT_BITS | operation.slot) & Long.MAX_VALUE;
        operation.deadline = deadline;
        operation.listener = listener;
        operation.context = context;
        operation.frame = Operation.NO_FRAME;
        operation.awaited = 0;
        operation.attempted = false;
        operation.request = false;
        operation.chain = false;
        operation.value = 0;
        expiry.setNoLaterThan(deadline);
        return operation;
    }

    /** Takes back an operation that could not be started after all. Its listener hears nothing. */
    void discard(Operation operation) {
        abandon(operation);
        close(operation);
    }

    void awaitAcknowledgement(Operation operation, long position) {
        operation.awaited++;
        unacknowledged.add(position);
        unacknowledged.add(operation.id);
    }

    void onAcknowledged(long position) {
        while (!unacknowledged.isEmpty() && unacknowledged.peek() <= position) {
            unacknowledged.remove();
            Operation operation = find(unacknowledged.remove());
            if (operation != null) {
                partDone(operation);
            }
        }
    }

    void partDone(Operation operation) {
        if (--operation.awaited > 0) {
            return;
        }
        if (!operation.holds.isEmpty() && operation.holds.getFirst() instanceof RemoteAccess over) {
            operation.spare = over;
        }
        long context = operation.context;
        long value = operation.value;
        session.host.add(Counter.OPERATIONS_DONE, 1);
        try {
            close(operation).onDone(context, value);
        } catch (Throwable failure) {
            session.presenter.handlerFailed(failure);
        }
    }

    /** The open request of that id. A reply may well come after its request's deadline. */
    @Nullable
    Operation findRequest(long id) {
        Operation operation = find(id);
        return operation != null && operation.request ? operation : null;
    }

    void replied(Operation operation, Message reply) {
        long context = operation.context;
        session.host.add(Counter.OPERATIONS_DONE, 1);
        close(operation).onReply(context, reply);
    }

    void fail(Operation operation, Cause cause, String detail) {
        fail(operation, new OperationException(outcome(operation), cause, detail));
    }

    void failAll(CloseReason reason, String detail) {
        expiry.cancel();
        for (Operation operation : slots) {
            if (operation.id != Operation.CLOSED) {
                fail(operation, new OperationException(outcome(operation), reason, detail));
            }
        }
    }

    /** Gives back a table that a burst has grown. */
    void trim() {
        if (count() == 0 && slots.length > 16) {
            slots = NONE;
            free = new int[0];
            freeCount = 0;
            unacknowledged.reset();
        }
    }

    private @Nullable Operation find(long id) {
        int slot = (int) (id & (1 << SLOT_BITS) - 1);
        return id >= 0 && slot < slots.length && slots[slot].id == id ? slots[slot] : null;
    }

    private Outcome outcome(Operation operation) {
        return operation.attempted || session.mayHaveArrived(operation.frame) ? Outcome.UNKNOWN : Outcome.NOT_EXECUTED;
    }

    private void fail(Operation operation, OperationException failure) {
        boolean unknown = failure.outcome() == Outcome.UNKNOWN;
        session.host.add(unknown ? Counter.OPERATIONS_UNKNOWN : Counter.OPERATIONS_NOT_EXECUTED, 1);
        abandon(operation);
        long context = operation.context;
        try {
            close(operation).onFailure(context, failure);
        } catch (Throwable thrown) {
            session.presenter.handlerFailed(thrown);
        }
    }

    private void abandon(Operation operation) {
        // A notice that is on the wire arrives only behind its data. A replay of it would come without, so it goes too.
        if (operation.frame != Operation.NO_FRAME && (operation.chain || !session.mayHaveArrived(operation.frame))) {
            session.outbox.withdraw(operation.frame);
        }
        operation.holds.forEach(Hold::abandon);
        session.wake();
    }

    private OperationListener close(Operation operation) {
        OperationListener listener = requireNonNull(operation.listener);
        operation.id = Operation.CLOSED;
        operation.listener = null;
        if (!operation.holds.isEmpty()) {
            operation.holds.clear();
        }
        free[freeCount++] = operation.slot;
        return listener;
    }

    private void sweep() {
        long now = session.host.now();
        long next = Timer.NEVER;
        for (Operation operation : slots) {
            if (operation.id != Operation.CLOSED && operation.deadline <= now) {
                fail(operation, Cause.TIMED_OUT, "the deadline passed" + session.hindrance());
            } else if (operation.id != Operation.CLOSED) {
                next = Math.min(next, operation.deadline);
            }
        }
        session.accesses.purge();
        long pause = slots.length < SWEEP_FREELY_BELOW ? 0 : slots.length * SWEEP_PAUSE_NANOS;
        expiry.setNoLaterThan(Math.max(next, now + pause));
    }

    private void grow() {
        int old = slots.length;
        slots = Arrays.copyOf(slots, Math.max(4, old * 2));
        free = new int[slots.length];
        for (int slot = slots.length - 1; slot >= old; slot--) {
            slots[slot] = new Operation(slot);
            free[freeCount++] = slot;
        }
    }
}
