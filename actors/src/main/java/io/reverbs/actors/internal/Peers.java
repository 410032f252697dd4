package io.reverbs.actors.internal;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Session;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.control.Challenges;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.ControlCodec;
import io.reverbs.engine.internal.control.Terms;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;

/**
 * The engine's door, while its device is open. It answers strangers without remembering them, and has a {@link Peer}
 * for each engine that it dials or that has answered a challenge. The engine's actor owns it.
 */
final class Peers {
    /** Proofs that may be under check at once. More are dropped, and their senders repeat them. */
    private static final int MOST_VERIFYING = 1024;

    private record Entry(Peer peer, ActorRef<Peer.Incoming> actor) {}

    private final EngineContext engine;
    private final OpenDevice device;
    private final List<ActorRef<SessionSupervisor.Command>> supervisors;
    private final Function<Behavior<Peer.Incoming>, ActorRef<Peer.Incoming>> spawn;
    private final Consumer<ActorRef<?>> stop;
    private final Challenges challenges;
    private final Map<EngineAddress, Entry> known = new LinkedHashMap<>();
    private int verifying;
    private boolean accepting = true;

    Peers(
            EngineContext engine,
            OpenDevice device,
            List<ActorRef<SessionSupervisor.Command>> supervisors,
            Function<Behavior<Peer.Incoming>, ActorRef<Peer.Incoming>> spawn,
            Consumer<ActorRef<?>> stop) {
        this.engine = engine;
        this.device = device;
        this.supervisors = supervisors;
        this.spawn = spawn;
        this.stop = stop;
        this.challenges = engine.challenges;
    }

    void dial(Dial dial) {
        Runnable admission;
        try {
            admission = engine.admission.admitSession(null, dial.options().lanes());
        } catch (OperationException limit) {
            engine.mainLoop().add(Counter.SESSIONS_REFUSED, 1);
            dial.fail(engine, CloseReason.LIMIT_REACHED, limit.detail());
            return;
        }
        entry(dial.peer()).peer.dial(dial, admission);
    }

    void onControl(Control message) {
        switch (message) {
            case Control.ForeignHello hello ->
                Terms.differ("protocol version", hello.version(), ControlCodec.VERSION)
                        .ifPresent(why -> refuse(hello.from(), hello.attempt(), CloseReason.INCOMPATIBLE, why));
            case Control.Hello hello -> onHello(hello);
            case Control.Proof proof -> {
                if (accepting && challenges.isFresh(proof, engine.mainLoop().now())) {
                    pass(entry(proof.from()), proof);
                } else {
                    onHello(proof.hello());
                }
            }
            case Control.Answer _, Control.OfSession _ -> {
                Entry entry = known.get(message.from());
                if (entry != null) {
                    pass(entry, message);
                } else if (message instanceof Control.OfSession ofSession) {
                    disown(ofSession);
                }
            }
        }
    }

    /** No more sessions: the engine is stopping. */
    void stopAccepting(String detail) {
        accepting = false;
        List.copyOf(known.values()).forEach(entry -> entry.peer.stopDialling(CloseReason.ENGINE_STOPPED, detail));
    }

    void dismissAll(CloseReason reason, String detail) {
        accepting = false;
        List.copyOf(known.values()).forEach(entry -> entry.peer.dismiss(reason, detail));
    }

    Terms terms() {
        return device.terms;
    }

    boolean isAccepting() {
        return accepting;
    }

    boolean beginVerifying() {
        boolean room = verifying < MOST_VERIFYING;
        verifying += room ? 1 : 0;
        return room;
    }

    void endVerifying() {
        verifying--;
    }

    /** Gives a new session to the loop that has the fewest. */
    SessionHome house(SessionHome.Agreement agreement, CompletableFuture<Session> established) {
        Seat seat = device.seats.stream()
                .min(Comparator.comparingInt(candidate -> candidate.load.get()))
                .orElseThrow();
        return new SessionHome(engine, seat, supervisors.get(seat.index), agreement, established);
    }

    void forget(EngineAddress address, Peer peer) {
        Entry entry = known.get(address);
        if (entry != null && entry.peer == peer) {
            known.remove(address);
            stop.accept(entry.actor);
        }
    }

    void refuse(Control.Hello hello, CloseReason reason, String detail) {
        refuse(hello.from(), hello.attempt(), reason, detail);
    }

    /** Tells the sender that its session is not known here, and whether that is because this engine has restarted. */
    void disown(Control.OfSession message) {
        if (message instanceof Control.LaneState state) {
            boolean restarted = state.toIncarnation() != engine.environment.incarnation();
            engine.send(
                    state.from(),
                    new Control.Closed(
                            engine.address,
                            state.key(),
                            restarted ? CloseReason.PEER_RESTARTED : CloseReason.PEER_CLOSED,
                            restarted ? "a new incarnation answers" : "the peer no longer has the session"));
        }
    }

    private void onHello(Control.Hello hello) {
        Optional<String> difference = device.terms.difference(hello.terms());
        if (!accepting) {
            refuse(hello, CloseReason.ENGINE_STOPPED, "the peer is stopping");
        } else if (difference.isPresent()) {
            refuse(hello, CloseReason.INCOMPATIBLE, difference.get());
        } else if (hello.lanes() < 1 || hello.lanes() > ConnectOptions.MAX_LANES) {
            refuse(hello, CloseReason.INCOMPATIBLE, "a session cannot have " + hello.lanes() + " lanes");
        } else {
            engine.send(hello.from(), challenges.issue(hello, engine.mainLoop().now()));
        }
    }

    private void refuse(EngineAddress to, long attempt, CloseReason reason, String detail) {
        engine.mainLoop().add(Counter.SESSIONS_REFUSED, 1);
        engine.log.warn("Refused as " + reason + " a session from " + to + ": " + detail, null);
        engine.send(to, new Control.Refusal(engine.address, attempt, reason, detail));
    }

    private Entry entry(EngineAddress address) {
        return known.computeIfAbsent(address, _ -> {
            Peer peer = new Peer(engine, this, address);
            return new Entry(peer, spawn.apply(peer.behavior()));
        });
    }

    private static void pass(Entry entry, Control message) {
        entry.actor.tell(entry.peer.enclose(message));
    }
}
