package io.reverbs.engine.internal.session;

import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.internal.memory.Allocation;
import io.reverbs.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/** Checks a session's reads, writes and atomics, cuts them into stripes and deals them to its lanes. */
final class Accesses {
    /** Even on one lane a long access is cut, so that messages and heartbeats get between the pieces. */
    private static final int PIECE = 1 << 20;

    private static final int STRIPE = 256 * 1024;
    /** Anything smaller stays on the first lane, which has the key already. */
    private static final int WORTH_SPREADING = 32 * 1024;

    private final SessionMachine session;
    private int nextLane;

    Accesses(SessionMachine session) {
        this.session = session;
    }

    void transfer(Operation operation, Opcode opcode, BufferSlice local, RemoteAddress remote) {
        check(remote, local.length());
        Allocation memory = session.allocationOf(local, opcode == Opcode.READ);
        stripe(operation, opcode, memory, local.offset(), local.length(), remote.grant(), remote.offset(), true);
    }

    void pull(Operation operation, Allocation into, int length, long grant, long offset) {
        stripe(operation, Opcode.READ, into, 0, length, grant, offset, length > STRIPE);
        session.wake();
    }

    void atomic(Operation operation, Opcode opcode, RemoteAddress counter, long operand, long replacement) {
        check(counter, Long.BYTES);
        if (!session.loop.capabilities.atomics()) {
            throw OperationException.refused(Cause.UNSUPPORTED, "the device has no atomics");
        }
        RemoteAccess access = begin(operation, opcode, null, 0, Long.BYTES, counter.grant(), counter.offset());
        access.operand = operand;
        access.replacement = replacement;
        deal(access, false);
    }

    void chain(Operation operation, Chain chain) {
        operation.chain = true;
        for (Chain.Link link : chain.links()) {
            switch (link) {
                case Chain.Write write -> transfer(operation, Opcode.WRITE, write.local(), write.remote());
                case Chain.Read read -> transfer(operation, Opcode.READ, read.local(), read.remote());
                case Chain.Add add -> atomic(operation, Opcode.FETCH_AND_ADD, add.remote(), add.delta(), 0);
            }
        }
    }

    /** Gives an access to a lane: the first if it is chained or small, and otherwise the next that is up. */
    void deal(RemoteAccess access, boolean spread) {
        Lane[] lanes = session.lanes;
        Lane chosen = lanes[0];
        if (!access.isChained() && (spread || !chosen.isUp())) {
            for (int tried = 0; tried < lanes.length; tried++) {
                nextLane = (nextLane + 1) % lanes.length;
                if (lanes[nextLane].isUp()) {
                    chosen = lanes[nextLane];
                    break;
                }
            }
        }
        chosen.accesses.add(access);
    }

    /** Forgets the waiting accesses of operations that have ended. */
    void purge() {
        for (Lane lane : session.lanes) {
            lane.accesses.purge();
        }
    }

    private void check(RemoteAddress remote, long length) {
        if (remote.peer() != session.info.peerIncarnation()) {
            throw OperationException.refused(Cause.NO_SUCH_GRANT, "the address is not from this run of the peer");
        }
        if (length > remote.remaining()) {
            throw OperationException.refused(
                    Cause.OUT_OF_BOUNDS,
                    length + " bytes at " + remote.offset() + " leave a grant of " + remote.grantLength());
        }
    }

    private void stripe(
            Operation operation,
            Opcode opcode,
            Allocation memory,
            long localOffset,
            long length,
            long grant,
            long remoteOffset,
            boolean spread) {
        int piece = session.lanes.length > 1 ? STRIPE : PIECE;
        long done = 0;
        do {
            int count = (int) Math.min(piece, length - done);
            RemoteAccess access =
                    begin(operation, opcode, memory, localOffset + done, count, grant, remoteOffset + done);
            deal(access, spread && count >= WORTH_SPREADING);
            done += count;
        } while (done < length);
    }

    private RemoteAccess begin(
            Operation operation,
            Opcode opcode,
            @Nullable Allocation local,
            long localOffset,
            int length,
            long grant,
            long remoteOffset) {
        if (local != null) {
            local.pin();
        }
        RemoteAccess access = operation.spare == null ? new RemoteAccess(operation) : operation.spare;
        operation.spare = null;
        access.state = RemoteAccess.State.WAITING;
        access.opcode = opcode;
        access.local = local;
        access.localOffset = localOffset;
        access.length = length;
        access.grant = grant;
        access.remoteOffset = remoteOffset;
        access.gate = operation.chain ? session.outbox.end() : RemoteAccess.UNCHAINED;
        operation.holds.add(access);
        operation.awaited++;
        return access;
    }
}
