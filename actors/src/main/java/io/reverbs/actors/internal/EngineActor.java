package io.reverbs.actors.internal;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.engine.internal.control.ControlCodec;
import io.reverbs.verbs.DeviceEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;

/** Owns the device: runs the loops' actors on it, hears its events, and when it fails, closes it and opens it again. */
final class EngineActor extends AbstractBehavior<EngineActor.Command> {
    sealed interface Command extends Note {}

    /** There are wishes for sessions in the engine's queue. */
    record Dials() implements Command {}

    @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
    record FromPeer(byte[] message) implements Command {}

    record MemberRemoved(String system, int node) implements Command {}

    record FromDevice(int opening, DeviceEvent event) implements Command {}

    /** A lane has had an error that may be the device's. */
    record CheckDevice() implements Command {}

    record SpawnPlain(Behavior<?> connection, int loop) implements Command {}

    record Stop() implements Command {}

    private record Lost(int opening, String why) implements Command {}

    private record Opened() implements Command {}

    private record StopChild(ActorRef<?> child) implements Command {}

    private record Drained() implements Command {}

    private final EngineContext engine;
    private final DeviceKeeper keeper;
    private final EngineHandle handle;
    private final List<ActorRef<?>> loopActors = new ArrayList<>();
    private @Nullable Peers peers;
    private long spawned;
    private boolean stopping;

    private EngineActor(ActorContext<Command> context, EngineHandle handle, DeviceKeeper keeper) {
        super(context);
        this.handle = handle;
        this.engine = handle.context();
        this.keeper = keeper;
        ActorRef<Command> self = context.getSelf();
        keeper.onReopened(() -> self.tell(new Opened()));
        populate();
    }

    static Behavior<Command> create(EngineHandle handle, DeviceKeeper keeper) {
        return Behaviors.setup(context -> new EngineActor(context, handle, keeper));
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onAnyMessage(this::onCommand)
                .onSignal(PostStop.class, _ -> {
                    dismissPeers(CloseReason.ENGINE_STOPPED, "the engine has stopped");
                    handle.refuseDials();
                    keeper.shutDown();
                    return this;
                })
                .build();
    }

    private Behavior<Command> onCommand(Command command) {
        switch (command) {
            case Dials _ -> handle.takeDials(this::dial);
            case FromPeer(byte[] message) -> onControl(message);
            case MemberRemoved(String system, int node) ->
                engine.allSessions().stream()
                        .filter(session -> session.info.peer().system().equals(system)
                                && (int) (session.info.peerIncarnation() >>> Integer.SIZE) == node)
                        .forEach(session -> session.end(CloseReason.MEMBER_REMOVED, system + " has left the cluster"));
            case FromDevice(int opening, DeviceEvent event) -> onEvent(opening, event);
            case CheckDevice _ -> checkPath();
            case Lost(int opening, String why) -> onLost(opening, why);
            case Opened _ -> populate();
            case StopChild(var child) -> getContext().stop(child);
            case SpawnPlain(var connection, int loop) ->
                getContext().spawn(connection, "plain-" + spawned++, engine.onLoop(loop));
            case Stop _ -> drain();
            case Drained _ -> {
                return Behaviors.stopped();
            }
        }
        return this;
    }

    private void populate() {
        OpenDevice device = keeper.device();
        if (device == null || stopping) {
            return;
        }
        ActorRef<Command> self = getContext().getSelf();
        List<ActorRef<SessionSupervisor.Command>> supervisors = new ArrayList<>();
        for (Seat seat : device.seats) {
            seat.loop.execute(seat::occupy);
            spawnForLoop(CqPoller.create(engine, seat), "poller", seat);
            supervisors.add(spawnForLoop(SessionSupervisor.create(self), "supervisor", seat));
        }
        peers = new Peers(
                engine,
                device,
                supervisors,
                behavior -> getContext().spawn(behavior, "peer-" + spawned++, engine.onLoop(0)),
                child -> self.tell(new StopChild(child)));
    }

    private <T> ActorRef<T> spawnForLoop(Behavior<T> behavior, String role, Seat seat) {
        int opening = keeper.opening();
        ActorRef<T> actor =
                getContext().spawn(behavior, role + "-" + seat.index + "-" + opening, engine.onLoop(seat.index));
        getContext().watchWith(actor, new Lost(opening, "the " + role + " of loop " + seat.index + " stopped"));
        loopActors.add(actor);
        return actor;
    }

    private void dial(Dial dial) {
        if (stopping) {
            dial.fail(engine, CloseReason.ENGINE_STOPPED, "this engine is stopping");
        } else if (peers == null) {
            dial.fail(engine, CloseReason.DEVICE_FAILED, "this engine's device has failed, and is not open again yet");
        } else {
            peers.dial(dial);
        }
    }

    private void onControl(byte[] message) {
        try {
            if (peers != null) {
                peers.onControl(ControlCodec.decode(message));
            }
        } catch (ProtocolViolation violation) {
            engine.log.warn("Dropped a control message: " + violation.getMessage(), null);
        }
    }

    private void onEvent(int opening, DeviceEvent event) {
        OpenDevice device = keeper.device();
        if (device == null || opening != keeper.opening()) {
            return;
        }
        switch (event.kind()) {
            case DEVICE_FATAL, QUEUE_FATAL -> onLost(opening, "the device reported " + event.kind());
            case PORT_DOWN, PORT_ACTIVE, ADDRESS_CHANGED -> checkPath();
            case QUEUE_PAIR_ERROR ->
                device.seats.forEach(
                        seat -> seat.loop.execute(() -> seat.sessions.onQueuePairError(event.queuePair())));
            case LAST_RECEIVE_TAKEN, OTHER -> {}
        }
    }

    /** Events can be stale, or about another port, so the device is asked how things stand. */
    private void checkPath() {
        ActorRef<Command> self = getContext().getSelf();
        int opening = keeper.opening();
        keeper.checkPath(
                path -> engine.allSessions().forEach(session -> session.withMachine(m -> m.onPath(path.orElse(null)))),
                why -> self.tell(new Lost(opening, why)));
    }

    private void onLost(int opening, String why) {
        if (peers == null || opening != keeper.opening()) {
            return;
        }
        engine.log.transition(EngineLog.Transition.DEVICE_LOST, "Closing the device, to open it again: " + why);
        dismissPeers(CloseReason.DEVICE_FAILED, why);
        ActorRef<Command> self = getContext().getSelf();
        List<ActorRef<?>> old = List.copyOf(loopActors);
        loopActors.clear();
        keeper.reopen(why, () -> old.forEach(child -> self.tell(new StopChild(child))));
    }

    private void dismissPeers(CloseReason reason, String detail) {
        if (peers != null) {
            peers.dismissAll(reason, detail);
            peers = null;
        }
    }

    private void drain() {
        if (stopping) {
            return;
        }
        stopping = true;
        OpenDevice device = keeper.device();
        if (device != null) {
            device.seats.forEach(seat ->
                    seat.loop.execute(() -> seat.evictPlain(CloseReason.ENGINE_STOPPED, "the engine is stopping")));
        }
        if (peers != null) {
            peers.stopAccepting("this engine is stopping");
        }
        List<SessionHome> sessions = engine.allSessions();
        sessions.forEach(SessionHome::closeGracefully);
        ActorRef<Command> self = getContext().getSelf();
        var _ = CompletableFuture.allOf(
                        sessions.stream().map(session -> session.released).toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> self.tell(new Drained()));
    }
}
