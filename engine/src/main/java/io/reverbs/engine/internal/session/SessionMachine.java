package io.reverbs.engine.internal.session;

import io.reverbs.config.RecoverySettings;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.memory.Allocation;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePairAddress;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a session, from its handshake's end to the release of its last lane. Its loop owns it. Whatever has work
 * for it calls {@link #wake}, and the work is done in its next {@link #turn}; so users' code is never re-entered.
 */
public final class SessionMachine {
    private enum State {
        /** No packet has crossed yet. */
        OPENING,
        OPEN,
        /** Either end has asked to close; this one's operations are finishing. */
        CLOSING,
        /** They have; the peer's are finishing. */
        DRAINED,
        /** It ends in its next turn. */
        ENDING,
        /** Its operations have ended and its lanes are being released. */
        ENDED,
        RELEASED
    }

    public final IdleClose idleClose = new IdleClose(this);

    final SessionLoop loop;
    final LoopHost host;
    final SessionSettings settings;
    final RecoverySettings recovery;
    final SessionInfo info;
    final SessionKey key;
    final SessionOwner owner;
    final Outbox outbox;
    final Inbox inbox;
    final Operations operations;
    final Accesses accesses;
    final Grants grants;
    final Lane[] lanes;
    final SessionApi api;
    final Presenter presenter;
    final Offloads offloads = new Offloads(this);

    private final Heartbeat heartbeat;
    private final Timer deadline;
    private State state = State.OPENING;
    private SessionEvent.@Nullable Closed closure;
    private boolean peerDrained;
    private boolean peerKnowsEnd;
    private boolean awake;

    public SessionMachine(
            SessionLoop loop,
            SessionInfo info,
            SessionKey key,
            RecoverySettings recovery,
            SessionOwner owner,
            List<? extends LaneDriver> drivers) {
        this.loop = loop;
        this.host = loop.host;
        this.settings = loop.settings.session();
        this.recovery = recovery;
        this.info = info;
        this.key = key;
        this.owner = owner;
        this.outbox = new Outbox(loop.pages, settings.window());
        this.inbox = new Inbox(this);
        this.operations = new Operations(this);
        this.accesses = new Accesses(this);
        this.grants = new Grants(this);
        this.api = new SessionApi(this);
        this.presenter = new Presenter(this);
        this.heartbeat = new Heartbeat(this);
        this.deadline = timer(this::onDeadline);
        this.lanes = new Lane[drivers.size()];
        Arrays.setAll(lanes, index -> new Lane(this, index, drivers.get(index)));
    }

    public void start() {
        loop.add(this);
        deadline.set(host.after(settings.connectTimeout().toNanos()));
        heartbeat.schedule();
        eachLane(lane -> lane.rebuilder.start());
    }

    public LoopSession api() {
        return api;
    }

    public int generation(int lane) {
        return lanes[lane].rebuilder.generation();
    }

    public boolean isUp(int lane) {
        return lanes[lane].isUp();
    }

    public int openOperations() {
        return operations.count();
    }

    public int liveGrants() {
        return grants.count();
    }

    public long unsentBytes() {
        return outbox.unsent();
    }

    public void onControl(Control.OfSession message) {
        guard(() -> {
            switch (message) {
                case Control.LaneState state -> {
                    ProtocolViolation.require(state.lane() < lanes.length, "the peer names a lane that is not there");
                    lanes[state.lane()].rebuilder.onPeerState(state);
                }
                case Control.Closed closed -> onPeerClosed(closed);
            }
        });
    }

    /** The supervisor's answer to {@link SessionOwner#onBroken}. */
    public void apply(int lane, RecoveryPolicy.Verdict verdict) {
        switch (verdict) {
            case RecoveryPolicy.Rebuild rebuild -> lanes[lane].rebuilder.onVerdict(rebuild);
            case RecoveryPolicy.GiveUp(CloseReason reason, String detail) -> end(reason, detail);
        }
    }

    /** The port's state has changed, and this is its path now; null if it has none. */
    public void onPath(@Nullable Path path) {
        eachLane(lane -> {
            QueuePairAddress address = lane.rebuilder.address();
            if (path == null) {
                lane.fail(Fault.unreachable("the port is down"));
            } else if (address != null && !address.path().gid().equals(path.gid())) {
                lane.fail(Fault.unreachable("the port's address has changed"));
            } else {
                lane.rebuilder.hurry();
                heartbeat(lane);
            }
        });
    }

    /** Asks the peer's engine whether it still has this session. */
    public void probe() {
        lanes[0].rebuilder.send();
    }

    public void breakLane(int lane) {
        lanes[lane].rebuilder.sabotage();
    }

    /** A lane's actor has died: the session ends, and {@code heir} sees the queue pair out. */
    public void orphan(int lane, LaneDriver heir) {
        end(CloseReason.INTERNAL_ERROR, "the actor of lane " + lane + " stopped");
        lanes[lane].rebuilder.close();
        lanes[lane].rebuilder.replaceDriver(heir);
    }

    /** Ends the session in its next turn. The first reason stands. */
    public void end(CloseReason reason, String detail) {
        if (closure == null) {
            closure = new SessionEvent.Closed(info, reason, detail);
            state = State.ENDING;
            wake();
        }
    }

    void wake() {
        if (!awake) {
            awake = true;
            loop.wake(this);
        }
    }

    void turn() {
        awake = false;
        if (closure == null) {
            api.offerRoom();
            inbox.advance();
        }
        if (state == State.CLOSING && operations.count() == 0) {
            state = State.DRAINED;
            api.signal(Wire.DRAINED);
        }
        if (closure == null) {
            for (Lane lane : lanes) {
                lane.transmit();
            }
            api.wakeIfRoomReturned();
        }
        if (isDrainedBothWays() && outbox.acknowledged() == outbox.end()) {
            end(CloseReason.GRACEFUL, "both ends have drained");
        } else if (state == State.ENDING && closure != null) {
            tearDown(closure);
        }
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    SessionEvent.@Nullable Closed closure() {
        return closure;
    }

    boolean mayHaveArrived(long frame) {
        return frame != Operation.NO_FRAME && frame < outbox.sent();
    }

    /** What is holding operations up, as the end of a sentence. */
    String hindrance() {
        return !lanes[0].isUp()
                ? " while the lane was being rebuilt"
                : outbox.nextPacket(Long.MAX_VALUE) < 0 ? " while the peer's window was shut" : "";
    }

    Allocation allocationOf(BufferSlice slice, boolean forWriting) {
        Allocation allocation = Lease.allocationOf(slice.buffer(), loop.pool);
        if (!allocation.memory().scope().isAlive()) {
            throw new IllegalStateException("The arena of the buffer's segment has been closed");
        }
        if (forWriting && allocation.memory().isReadOnly()) {
            throw OperationException.refused(Cause.ACCESS_DENIED, "the buffer is read-only");
        }
        return allocation;
    }

    void close() {
        if (state == State.OPEN) {
            state = State.CLOSING;
            deadline.set(host.after(settings.closeTimeout().toNanos()));
            api.signal(Wire.CLOSING);
        } else if (state == State.OPENING) {
            end(CloseReason.ABORTED, "closed before it was established");
        }
    }

    void heartbeat(Lane lane) {
        lane.transmitter.heartbeat(true);
        wake();
    }

    void onHeard(Lane lane) {
        if (state != State.OPENING || lane.index != 0) {
            return;
        }
        state = State.OPEN;
        deadline.cancel();
        host.add(Counter.SESSIONS_OPENED, 1);
        presenter.open();
    }

    void onPeerDrained() {
        peerDrained = true;
    }

    void onAcknowledgement(long position, long limit) {
        ProtocolViolation.require(limit <= position + settings.window(), "the peer opens more than a window");
        outbox.acknowledge(position, limit);
        grants.onAcknowledged(position);
        operations.onAcknowledged(position);
    }

    /** A lane that breaks as the two ends part is no news. */
    void emit(SessionEvent event) {
        if (closure == null && !isDrainedBothWays()) {
            owner.onEvent(event);
        }
    }

    Timer timer(Runnable action) {
        return host.timer(() -> guard(action));
    }

    /** Runs a step of the protocol, such that what goes wrong in it costs only this session. */
    void guard(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException failure) {
            crash(failure);
        }
    }

    void crash(Throwable failure) {
        loop.view.hide();
        if (failure instanceof ProtocolViolation) {
            end(CloseReason.PROTOCOL_VIOLATION, String.valueOf(failure.getMessage()));
        } else {
            owner.onTrouble("A session failed", failure);
            end(CloseReason.INTERNAL_ERROR, failure.toString());
        }
    }

    void checkReleased() {
        if (state == State.ENDED
                && offloads.isEmpty()
                && Arrays.stream(lanes).allMatch(l -> l.rebuilder.isReleased())) {
            state = State.RELEASED;
            loop.remove(this);
            owner.onReleased();
        }
    }

    private boolean isDrainedBothWays() {
        return state == State.DRAINED && peerDrained;
    }

    private void onPeerClosed(Control.Closed closed) {
        peerKnowsEnd = true;
        // The last acknowledgement may be lost, but a peer that ends gracefully has all that this end sent.
        if (closed.reason() == CloseReason.GRACEFUL && state == State.DRAINED) {
            end(CloseReason.GRACEFUL, "both ends have drained");
        } else if (closed.reason() == CloseReason.PEER_RESTARTED || closed.reason() == CloseReason.PEER_CLOSED) {
            end(closed.reason(), closed.detail());
        } else {
            // Either end may be the first to hear that the cluster has parted them.
            boolean parted = closed.reason() == CloseReason.MEMBER_REMOVED;
            end(
                    parted ? CloseReason.MEMBER_REMOVED : CloseReason.PEER_CLOSED,
                    "the peer ended the session as " + closed.reason() + ": " + closed.detail());
        }
    }

    private void onDeadline() {
        Rebuilder first = lanes[0].rebuilder;
        if (state != State.OPENING) {
            end(CloseReason.CLOSE_TIMED_OUT, "the two ends did not drain within reverbs.session.close-timeout");
        } else if (first.hasEverConnected()) {
            end(
                    CloseReason.MISCONFIGURED,
                    RecoveryPolicy.misconfigured(first.lastFault().detail()));
        } else {
            end(
                    CloseReason.PEER_UNREACHABLE,
                    "no lane within reverbs.session.connect-timeout; "
                            + first.lastFault().detail());
        }
    }

    private void tearDown(SessionEvent.Closed closed) {
        state = State.ENDED;
        heartbeat.stop();
        deadline.cancel();
        if (!peerKnowsEnd) {
            owner.send(new Control.Closed(loop.address, key, closed.reason(), closed.detail()));
        }
        guard(inbox::close);
        guard(() -> operations.failAll(closed.reason(), closed.detail()));
        guard(grants::revokeAll);
        outbox.clear();
        host.add(Counter.SESSIONS_CLOSED, 1);
        presenter.closed(closed);
        owner.onEvent(closed);
        eachLane(lane -> lane.rebuilder.close());
        checkReleased();
    }

    private void eachLane(Consumer<Lane> action) {
        for (Lane lane : lanes) {
            guard(() -> action.accept(lane));
        }
    }
}
