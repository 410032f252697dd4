package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.Cause;
import io.reverbs.engine.Counter;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.engine.internal.session.RemoteAccess.State;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.internal.RawMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posts one lane's reads, writes and atomics, and decides what becomes of those that a broken lane interrupts. */
final class LaneAccesses {
    /** In place of how far the peer has received, where no message can speak for a write. */
    static final long NO_MESSAGES = -1;

    private static final long MAX_BYTES_POSTED = 4 << 20;
    /** A longer access asks for its own completion, rather than wait for the last of its burst. */
    private static final int WORTH_SIGNALLING = 16 * 1024;

    private final SessionMachine session;
    private final SendQueue queue;
    private final PacketMemory memory;
    private final PeerKeys keys;
    private final ArrayDeque<RemoteAccess> ready = new ArrayDeque<>(0);
    private final ArrayDeque<RemoteAccess> chained = new ArrayDeque<>(0);
    /** In the order posted: those whose fate hangs on what the peer has received. */
    private final List<RemoteAccess> undecided = new ArrayList<>();
    /** A posted read or atomic of a chain. Verbs do not order what follows one, so the chain waits for it here. */
    private @Nullable RemoteAccess fence;

    private long bytesPosted;
    private int readsPosted;
    private boolean peerStopped;

    LaneAccesses(SessionMachine session, SendQueue queue, Transmitter transmitter) {
        this.session = session;
        this.queue = queue;
        this.memory = session.loop.memory;
        this.keys = new PeerKeys(transmitter);
    }

    void add(RemoteAccess access) {
        (access.isChained() ? chained : ready).add(access);
    }

    /** Posts the links of chains, in order, and returns the position up to which the outbox may then go out. */
    long postChained() {
        for (RemoteAccess link; fence == null && (link = chained.peek()) != null; ) {
            if (link.state == State.WAITING && !(hasRoom(link) && post(link))) {
                return link.gate;
            }
            chained.remove();
            fence = link.state == State.POSTED && link.opcode != Opcode.WRITE ? link : null;
        }
        return fence == null ? Long.MAX_VALUE : fence.gate;
    }

    void postReady() {
        for (RemoteAccess access; (access = ready.peek()) != null && hasRoom(access); ) {
            ready.remove();
            if (access.state == State.WAITING) {
                post(access);
            }
        }
    }

    void onKey(long grant, PeerKeys.@Nullable Key key) {
        for (RemoteAccess access : keys.answer(grant, key).reversed()) {
            if (key == null) {
                fail(access, Cause.NO_SUCH_GRANT, "the grant was revoked, has expired, or is of another session");
            } else if (!access.isChained()) {
                ready.addFirst(access);
            }
        }
    }

    void succeeded(RemoteAccess access) {
        long value = access.isAtomic() ? RawMemory.getLong(memory.base + access.result) : 0;
        if (unpost(access)) {
            access.operation.value = access.isAtomic() ? value : access.operation.value;
            done(access);
        }
    }

    void interrupted(RemoteAccess access, Status status) {
        access.neverRan = peerStopped;
        ErrorClass errorClass = ErrorClass.of(status);
        peerStopped |= errorClass == ErrorClass.PEER_REJECTED;
        if (unpost(access)) {
            switch (errorClass) {
                case PEER_REJECTED -> fail(access, Cause.PEER_REJECTED, "the peer's device answered " + status);
                case LOCAL_ERROR -> fail(access, Cause.LOCAL_ERROR, "the device answered " + status);
                case FATAL -> fail(access, Cause.DEVICE_FAILED, "the device answered " + status);
                case PEER_UNREACHABLE, PEER_NOT_READY, FLUSHED -> undecided.add(access);
            }
        }
    }

    /** The old generation is quiet: hands what does not depend on the peer's word to the lanes that still work. */
    void onRetired() {
        peerStopped = false;
        List<RemoteAccess> moving = new ArrayList<>();
        List<RemoteAccess> interrupted = List.copyOf(undecided);
        undecided.clear();
        for (RemoteAccess access : interrupted) {
            // Until the peer has reset its end, a write's first copy could still land, after a replay on another lane.
            if (access.isChained() || access.opcode == Opcode.WRITE) {
                undecided.add(access);
            } else if (decide(access, NO_MESSAGES)) {
                moving.add(access);
            }
        }
        keys.clear().stream().filter(access -> !access.isChained()).forEach(moving::add);
        moving.addAll(ready);
        ready.clear();
        moving.forEach(access -> session.accesses.deal(access, true));
    }

    /** The peer has said how far it received: replays the rest, in their order and ahead of anything newer. */
    void onResumed(long peerReceived) {
        List<RemoteAccess> replays = new ArrayList<>(undecided);
        undecided.clear();
        replays.removeIf(access -> !decide(access, peerReceived));
        replays.reversed().forEach(access -> (access.isChained() ? chained : ready).addFirst(access));
    }

    void purge() {
        ready.removeIf(access -> access.state == State.OVER);
        chained.removeIf(access -> access.state == State.OVER);
    }

    /** Nothing is applied twice: ends the access and returns false, unless it is safe to post again. */
    private boolean decide(RemoteAccess access, long peerReceived) {
        if (access.state != State.WAITING) {
            return false;
        }
        boolean write = access.opcode == Opcode.WRITE;
        if (write && peerReceived > access.mark) {
            done(access); // A message behind it arrived, so it landed, and the peer may have moved on since.
            return false;
        }
        if (access.opcode == Opcode.READ || access.neverRan || (write && access.exclusive)) {
            return true;
        }
        fail(access, Cause.LANE_BROKEN, "the lane broke under " + (write ? "a write to a shared grant" : "an atomic"));
        return false;
    }

    private boolean hasRoom(RemoteAccess access) {
        return bytesPosted < MAX_BYTES_POSTED
                && queue.hasRoom()
                && (!access.isAtomic() || queue.hasBlock(memory.small));
    }

    /** Returns false if the access must wait for its key. */
    private boolean post(RemoteAccess access) {
        PeerKeys.Key key = keys.findOrAsk(access);
        if (key == null) {
            return false;
        }
        long address = key.address() + access.remoteOffset;
        if ((key.access() & needed(access)) == 0) {
            fail(access, Cause.ACCESS_DENIED, "the grant does not allow " + access.opcode);
        } else if (access.length > key.length() - access.remoteOffset) {
            fail(access, Cause.OUT_OF_BOUNDS, "the range leaves a grant of " + key.length() + " bytes");
        } else if (access.isAtomic() && address % Long.BYTES != 0) {
            fail(access, Cause.OUT_OF_BOUNDS, "an atomic's address must be a multiple of 8");
        } else if (access.local != null && !access.local.memory().scope().isAlive()) {
            fail(access, Cause.LOCAL_ERROR, "the arena of the buffer's segment has been closed");
        } else {
            post(access, address, key);
        }
        return true;
    }

    private void post(RemoteAccess access, long address, PeerKeys.Key key) {
        boolean read = access.opcode == Opcode.READ;
        access.state = State.POSTED;
        access.lane = this;
        access.mark = session.outbox.sent();
        access.exclusive = key.exclusive();
        access.operation.attempted |= !read;
        bytesPosted += access.length;
        readsPosted += read ? 1 : 0;
        long id = queue.open(access);
        SendBatch batch = session.loop.batch;
        switch (access.opcode) {
            case READ -> batch.read(id, address, key.key());
            case WRITE -> batch.write(id, address, key.key());
            case FETCH_AND_ADD -> batch.fetchAndAdd(id, address, key.key(), access.operand);
            default -> batch.compareAndSwap(id, address, key.key(), access.operand, access.replacement);
        }
        if (access.isAtomic()) {
            access.result = queue.takeBlock(memory.small);
            batch.local(memory.region, access.result, Long.BYTES);
        } else if (access.length > 0) {
            var local = requireNonNull(access.local);
            batch.local(local.region(), local.offset() + access.localOffset, access.length);
        }
        boolean replayable = read || (!access.isAtomic() && key.exclusive());
        if (!replayable && readsPosted > 0) {
            batch.flag(SendBatch.FENCE); // So that it is known not to have run if a read before it is rejected.
        }
        queue.close(!replayable || access.length >= WORTH_SIGNALLING);
        session.host.add(Counter.REMOTE_ACCESSES, 1);
        session.host.add(read ? Counter.BYTES_RECEIVED : Counter.BYTES_SENT, access.length);
    }

    /** The device is done with the access. Returns whether its operation still wants it. */
    private boolean unpost(RemoteAccess access) {
        bytesPosted -= access.length;
        readsPosted -= access.opcode == Opcode.READ ? 1 : 0;
        fence = fence == access ? null : fence;
        session.host.markBusy();
        if (access.state == State.ABANDONED) {
            access.finish();
            return false;
        }
        access.state = State.WAITING;
        return true;
    }

    private void done(RemoteAccess access) {
        access.finish();
        session.operations.partDone(access.operation);
    }

    private void fail(RemoteAccess access, Cause cause, String detail) {
        if (access.state == State.WAITING) {
            session.operations.fail(access.operation, cause, detail);
        }
    }

    private static int needed(RemoteAccess access) {
        return switch (access.opcode) {
            case READ -> Access.REMOTE_READ;
            case WRITE -> Access.REMOTE_WRITE;
            default -> Access.REMOTE_ATOMIC;
        };
    }
}
