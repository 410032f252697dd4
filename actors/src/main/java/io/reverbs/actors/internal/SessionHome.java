package io.reverbs.actors.internal;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Session;
import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import io.reverbs.engine.internal.session.LaneDriver;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import io.reverbs.engine.internal.session.SessionMachine;
import io.reverbs.engine.internal.session.SessionOwner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Ties a session's machine to its engine, its user and its supervisor. It outlives the session's actors, so the session
 * is wound up whichever of them dies. Its loop owns it, but for the methods that say otherwise.
 */
final class SessionHome implements SessionOwner {
    /** What the handshake settled. {@code admission} gives the session's room back. */
    record Agreement(
            SessionInfo info,
            SessionKey key,
            boolean shareable,
            RecoverySettings recovery,
            Acceptor acceptor,
            Runnable admission) {}

    final EngineContext engine;
    final Seat seat;
    final SessionInfo info;
    final SessionKey key;
    final RecoverySettings recovery;
    final CompletableFuture<SessionEvent.Closed> released = new CompletableFuture<>();

    private final Agreement agreement;
    private final ActorRef<SessionSupervisor.Command> supervisor;
    private final CompletableFuture<Session> established;
    private @Nullable SessionMachine machine;
    private volatile @Nullable Session handle;
    private volatile @Nullable SessionHome twin;
    private SessionEvent.@Nullable Closed closure;

    SessionHome(
            EngineContext engine,
            Seat seat,
            ActorRef<SessionSupervisor.Command> supervisor,
            Agreement agreement,
            CompletableFuture<Session> established) {
        this.engine = engine;
        this.seat = seat;
        this.supervisor = supervisor;
        this.agreement = agreement;
        this.info = agreement.info;
        this.key = agreement.key;
        this.recovery = agreement.recovery;
        this.established = established;
    }

    /** On any thread. */
    void open() {
        seat.load.incrementAndGet();
        engine.sessions.add(this);
        supervisor.tell(new SessionSupervisor.Open(this));
    }

    /** On any thread: the other end is in this engine too, where a key could not tell the two apart. */
    void pairWith(SessionHome other) {
        twin = other;
        other.twin = this;
    }

    /** On any thread. */
    void deliver(Control.OfSession message) {
        supervisor.tell(new SessionSupervisor.FromPeer(this, message));
    }

    /** On any thread. */
    void end(CloseReason reason, String detail) {
        seat.loop.execute(() -> endNow(reason, detail));
    }

    /** On any thread. */
    void closeGracefully() {
        seat.loop.execute(() -> {
            if (handle == null) {
                endNow(CloseReason.ENGINE_STOPPED, "the engine is stopping");
            } else {
                requireNonNull(machine).api().close();
            }
        });
    }

    /** On any thread: runs {@code action} on the loop, if the session has started and not ended. */
    void withMachine(Consumer<SessionMachine> action) {
        seat.loop.execute(() -> {
            if (machine != null && closure == null) {
                action.accept(machine);
            }
        });
    }

    /** On any thread: the session, while it is established. */
    @Nullable
    Session handle() {
        return handle;
    }

    /** On any thread. */
    boolean isShareable() {
        return agreement.shareable;
    }

    boolean mayStart() {
        if (seat.isClosing()) {
            endNow(CloseReason.DEVICE_FAILED, "the device is being closed");
        }
        return closure == null;
    }

    SessionMachine start(List<? extends LaneDriver> drivers) {
        SessionMachine started = new SessionMachine(seat.sessions, info, key, recovery, this, drivers);
        machine = started;
        started.start();
        return started;
    }

    void orphan(int lane, LaneDriver heir) {
        if (machine != null && !released.isDone()) {
            machine.orphan(lane, heir);
        }
    }

    @Override
    public SessionHandler handler() {
        Session session = new SessionHandle(this, requireNonNull(machine));
        SessionHandler handler = requireNonNull(agreement.acceptor.handlerFor(session));
        handle = session;
        seat.loop.callBack(() -> {
            if (!established.complete(session)) {
                session.close(); // The caller has cancelled.
            }
        });
        return handler;
    }

    @Override
    public void send(Control message) {
        SessionHome other = twin;
        if (other != null && message instanceof Control.OfSession ofSession) {
            other.deliver(ofSession);
        } else {
            engine.send(info.peer(), message);
        }
    }

    @Override
    public void onBroken(int lane, RecoveryPolicy.Breakage breakage) {
        supervisor.tell(new SessionSupervisor.Broken(this, lane, breakage));
    }

    @Override
    public void onEvent(SessionEvent event) {
        if (event instanceof SessionEvent.Closed closed) {
            if (handle == null) {
                seat.loop.callBack(() -> established.completeExceptionally(
                        new OperationException(Outcome.NOT_EXECUTED, closed.reason(), closed.detail())));
            }
            closure = closed;
            handle = null;
        }
        engine.log.event(event);
        engine.watchers.publish(event);
    }

    @Override
    public void onTrouble(String what, Throwable failure) {
        engine.log.about(info, Level.ERROR, what, failure);
    }

    @Override
    public void onReleased() {
        agreement.admission.run();
        seat.load.decrementAndGet();
        engine.sessions.remove(this);
        supervisor.tell(new SessionSupervisor.Released(this));
        released.complete(requireNonNull(closure));
        seat.onReleased();
    }

    private void endNow(CloseReason reason, String detail) {
        if (machine != null) {
            machine.end(reason, detail);
        } else if (closure == null) {
            onEvent(new SessionEvent.Closed(info, reason, detail));
            onReleased();
        }
    }
}
