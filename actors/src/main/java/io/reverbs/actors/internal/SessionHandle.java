package io.reverbs.actors.internal;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.SessionStatus;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.session.SessionMachine;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A session for any thread: each call is carried to the loop, and its end is carried back. */
public final class SessionHandle extends Caller implements Session {
    final Loop loop;
    final LoopSession session;
    private final SessionHome home;
    private final SessionMachine machine;
    private final InTransit inTransit;

    SessionHandle(SessionHome home, SessionMachine machine) {
        this(
                home,
                machine,
                home.engine.settings.session().operationTimeout(),
                new InTransit(home.engine.settings.session()));
    }

    private SessionHandle(SessionHome home, SessionMachine machine, Duration timeout, InTransit inTransit) {
        super(home.engine.settings.session(), timeout);
        this.home = home;
        this.loop = home.seat.loop;
        this.machine = machine;
        this.session = machine.api();
        this.inTransit = inTransit;
    }

    /** The session's loop, for its timers and its callbacks. */
    public Loop loop() {
        return loop;
    }

    /** To be used on the session's loop only. */
    public SessionMachine machine() {
        return machine;
    }

    /** Whether a bound endpoint opened it. */
    public boolean isShareable() {
        return home.isShareable();
    }

    @Override
    public SessionInfo info() {
        return home.info;
    }

    @Override
    public Engine engine() {
        return home.engine.engine;
    }

    @Override
    public Session withTimeout(Duration value) {
        return new SessionHandle(home, machine, value, inTransit);
    }

    @Override
    public void onLoop(Consumer<LoopSession> action) {
        loop.execute(() -> {
            try {
                action.accept(session);
            } catch (RuntimeException failure) {
                home.onTrouble("An action on the loop threw", failure);
            }
        });
    }

    @Override
    public CompletionStage<SessionStatus> status() {
        return CompletableFuture.supplyAsync(
                        () -> new SessionStatus(
                                home.info,
                                IntStream.range(0, home.info.lanes())
                                        .mapToObj(i -> new SessionStatus.Lane(machine.generation(i), machine.isUp(i)))
                                        .toList(),
                                machine.openOperations(),
                                machine.liveGrants(),
                                machine.unsentBytes()),
                        loop)
                .thenApplyAsync(Function.identity(), loop::callBack);
    }

    @Override
    public void breakLane(int lane) {
        Objects.checkIndex(lane, home.info.lanes());
        home.withMachine(running -> running.breakLane(lane));
    }

    @Override
    public CompletionStage<SessionEvent.Closed> close() {
        onLoop(LoopSession::close);
        return whenClosed();
    }

    @Override
    public CompletionStage<SessionEvent.Closed> abort(String detail) {
        onLoop(running -> running.abort(detail));
        return whenClosed();
    }

    @Override
    public CompletionStage<SessionEvent.Closed> whenClosed() {
        return home.released.thenApplyAsync(Function.identity(), loop::callBack);
    }

    @Override
    public String toString() {
        return "Session " + home.info.id() + " with " + home.info.peer();
    }

    @Override
    protected void dispatch(Call<?> call) {
        inTransit.enter(call.heapBytes());
        loop.execute(() -> {
            inTransit.leave(call.heapBytes());
            call.begin(this);
        });
    }
}
