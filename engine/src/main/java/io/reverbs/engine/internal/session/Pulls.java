package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.memory.Lease;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reads the large messages that the peer has left in its buffers, each straight into a buffer of ours. When the pool
 * has no room for a whole one, it comes through a small buffer onto the heap.
 */
final class Pulls {
    private static final int DETOUR_BYTES = 64 * 1024;

    private final SessionMachine session;
    private final long aheadLimit;
    private final ArrayDeque<Held> incomplete = new ArrayDeque<>(0);
    private final ArrayDeque<Held> unstarted = new ArrayDeque<>(0);
    private long ahead;
    private boolean leasing;
    private boolean closed;

    Pulls(SessionMachine session) {
        this.session = session;
        this.aheadLimit = 2L * session.settings.window();
    }

    void add(Held held) {
        incomplete.add(held);
        unstarted.add(held);
    }

    long firstIncomplete(long otherwise) {
        Held first = incomplete.peek();
        return first == null ? otherwise : first.position;
    }

    /** Memory is leased strictly in order, or a later message could take what an earlier one waits for. */
    void advance() {
        while (!leasing && ahead < aheadLimit && !unstarted.isEmpty()) {
            Held held = unstarted.remove();
            ahead += held.length;
            Lease lease = held.length <= session.loop.settings.memory().maxSize()
                    ? session.loop.pool.tryLease(held.length)
                    : null;
            if (lease == null) {
                awaitLease(held, held.length, false);
            } else {
                start(held, lease);
            }
        }
    }

    void presented(Held held) {
        ahead -= held.grant == 0 ? 0 : held.length;
        held.release();
    }

    void close() {
        closed = true;
    }

    private void awaitLease(Held held, int size, boolean patient) {
        leasing = true;
        session.loop.pool.lease(
                size, patient, session.host, lease -> session.guard(() -> onLease(held, lease)), failure -> {
                    if (patient && failure.cause() != Cause.LIMIT_REACHED) {
                        session.end(CloseReason.LOCAL_FAULT, "no memory for a message: " + failure.getMessage());
                    } else if (!closed) {
                        awaitLease(held, Math.min(size, DETOUR_BYTES), true);
                    }
                });
    }

    private void onLease(Held held, Lease lease) {
        leasing = false;
        if (closed) {
            lease.release();
        } else {
            start(held, lease);
            session.wake();
        }
    }

    private void start(Held held, Lease lease) {
        held.lease = lease;
        new Reader(held, lease.size() < held.length ? new byte[held.length] : null).read();
    }

    private final class Reader implements OperationListener {
        private final Held held;
        private final byte @Nullable [] detour;
        private int done;
        private int reading;

        Reader(Held held, byte @Nullable [] detour) {
            this.held = held;
            this.detour = detour;
        }

        void read() {
            Lease lease = requireNonNull(held.lease);
            reading = (int) Math.min(lease.size(), held.length - done);
            Operation operation = session.operations.open(Timer.NEVER, this, 0);
            session.accesses.pull(operation, lease.allocation(), reading, held.grant, done);
        }

        @Override
        public void onDone(long context, long value) {
            if (detour != null) {
                requireNonNull(held.lease).get(0, detour, done, reading);
            }
            done += reading;
            if (done < held.length) {
                read();
                return;
            }
            if (detour != null) {
                held.release();
                held.bytes = detour;
            }
            held.complete = true;
            while (!incomplete.isEmpty() && incomplete.getFirst().complete) {
                incomplete.remove();
            }
        }

        /** The message must arrive whatever became of the read. Budgets end a session whose reads keep failing. */
        @Override
        public void onFailure(long context, OperationException failure) {
            switch (failure.cause()) {
                case SESSION_CLOSED -> {}
                case NO_SUCH_GRANT, ACCESS_DENIED, OUT_OF_BOUNDS ->
                    session.end(CloseReason.PROTOCOL_VIOLATION, "the peer does not let its own message be read");
                default -> {
                    // Other stripes may still be landing in the old buffer.
                    held.release();
                    awaitLease(held, held.length, false);
                }
            }
        }
    }
}
