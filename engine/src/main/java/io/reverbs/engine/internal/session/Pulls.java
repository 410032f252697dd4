package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.memory.Lease;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the large messages that the peer has left in its buffers, each straight into a buffer of ours. When the pool
 * has no room for a whole one, it comes onto the heap through a small buffer that is registered for the purpose. To
 * wait for the pool could be for ever: two ends may have lent each other all their memory.
 */
final class Pulls {
    private static final int DETOUR_BYTES = 64 * 1024;

    private final SessionMachine session;
    private final long aheadLimit;
    private final ArrayDeque<Held> incomplete = new ArrayDeque<>(0);
    private final SequencedSet<Held> unstarted = new LinkedHashSet<>();
    /** Of the messages that have been started and not presented. */
    private long ahead;

    private long bytesBeingRead;
    private int beingRead;
    private int detours;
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

    /**
     * Leases for one message at a time and in order, or a later one could take what an earlier one waits for.
     *
     * @param urgent is read even beyond the limit, which messages that wait for a paused handler may have reached
     */
    void advance(@Nullable Held urgent) {
        while (!leasing && detours == 0 && !unstarted.isEmpty()) {
            Held held = ahead < aheadLimit && !areLanesBusy() ? unstarted.getFirst() : urgent;
            if (held == null || !unstarted.remove(held)) {
                return;
            }
            ahead += held.length;
            bytesBeingRead += held.length;
            beingRead++;
            Lease lease = held.length <= session.loop.settings.memory().maxSize()
                    ? session.loop.pool.tryLease(held.length)
                    : null;
            if (lease == null) {
                awaitLease(held);
            } else {
                start(held, lease, false);
            }
        }
    }

    void presented(Held held) {
        ahead -= held.grant == 0 ? 0 : held.length;
        held.release();
        held.bytes = null; // It may stay listed, behind one that is incomplete.
    }

    void close() {
        closed = true;
    }

    /** More reads would only queue in the wire, and their bytes leave the caches before they are presented. */
    private boolean areLanesBusy() {
        return beingRead > 1 && bytesBeingRead >= (long) session.lanes.length * session.settings.window() / 2;
    }

    private void awaitLease(Held held) {
        leaseFromPool(held, held.length, false, _ -> registerDetour(held));
    }

    private void registerDetour(Held held) {
        int size = Math.min(held.length, DETOUR_BYTES);
        session.offloads.run(
                () -> session.loop.pool.register(Arena.ofAuto().allocate(size)),
                lease -> onLease(held, lease, true),
                _ -> leaseFromPool(held, size, true, failure -> {
                    if (failure.cause() == Cause.LIMIT_REACHED) {
                        registerDetour(held);
                    } else {
                        session.end(CloseReason.LOCAL_FAULT, "no memory for a message: " + failure.getMessage());
                    }
                }));
    }

    /** Only a detour, which needs little, waits for releases. */
    private void leaseFromPool(Held held, int size, boolean detour, Consumer<OperationException> failed) {
        leasing = true;
        session.loop.pool.lease(
                size, detour, session.host, lease -> session.guard(() -> onLease(held, lease, detour)), failure -> {
                    if (!closed) {
                        failed.accept(failure);
                    }
                });
    }

    private void onLease(Held held, Lease lease, boolean detour) {
        leasing = false;
        if (closed) {
            lease.release();
        } else {
            start(held, lease, detour);
            session.wake();
        }
    }

    private void start(Held held, Lease lease, boolean detour) {
        held.lease = lease;
        detours += detour ? 1 : 0;
        new Reader(held, detour ? new byte[held.length] : null).read();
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
                detours--;
            }
            held.complete = true;
            bytesBeingRead -= held.length;
            beingRead--;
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
                    detours -= detour == null ? 0 : 1;
                    awaitLease(held);
                }
            }
        }
    }
}
