package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.internal.memory.Allocation;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import org.jspecify.annotations.Nullable;

/** One read, write or atomic: an operation, a stripe of one, or a link of a chain. It pins its local memory. */
final class RemoteAccess implements Hold, Posted {
    static final long UNCHAINED = -1;

    enum State {
        /** Waiting for room, for its key, or for a rebuild. */
        WAITING,
        POSTED,
        /** Posted, and its operation has failed meanwhile. */
        ABANDONED,
        OVER
    }

    final Operation operation;
    State state = State.OVER;
    Opcode opcode = Opcode.READ;

    @Nullable
    Allocation local;

    long localOffset;
    int length;
    long grant;
    long remoteOffset;
    long operand;
    long replacement;
    /** For a link of a chain, the position in the outbox that must not go out before it. */
    long gate;

    // Of the last time that it was posted.
    @Nullable
    LaneAccesses lane;
    /** How far the outbox had gone out. Whatever the peer has beyond that came after this access. */
    long mark;

    boolean exclusive;
    /** Whether the peer's device is known to have stopped short of it. */
    boolean neverRan;
    /** Where an atomic's result lands. */
    long result;

    boolean awaitsKey;

    RemoteAccess(Operation operation) {
        this.operation = operation;
    }

    boolean isChained() {
        return gate != UNCHAINED;
    }

    boolean isAtomic() {
        return opcode == Opcode.FETCH_AND_ADD || opcode == Opcode.COMPARE_AND_SWAP;
    }

    @Override
    public void succeeded() {
        requireNonNull(lane).succeeded(this);
    }

    @Override
    public void interrupted(Status status) {
        requireNonNull(lane).interrupted(this, status);
    }

    @Override
    public void abandon() {
        if (state == State.WAITING) {
            finish();
        } else if (state == State.POSTED) {
            state = State.ABANDONED;
            if (local != null) {
                local.abandon();
            }
        }
    }

    void finish() {
        if (local != null) {
            if (state == State.ABANDONED) {
                local.recover();
            }
            local.unpin();
            local = null;
        }
        state = State.OVER;
    }
}
