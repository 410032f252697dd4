package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.SessionStatus;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.internal.Host;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One session after another between two nodes, with every kind of operation both ways. After the faults, the session
 * that is left, or a new one, must carry each kind, have all its lanes up, and close gracefully.
 */
final class Conversation implements Activity {
    private enum Proof {
        NONE,
        WORKING,
        CLOSING,
        GIVEN
    }

    private final Run run;
    private final String service;
    private final TestNode client;
    private final TestNode server;
    /** The connecting side of each session, by its id. */
    private final Map<String, Side> sessions = new LinkedHashMap<>();

    private final List<Side> live = new ArrayList<>();
    private @Nullable Side current;
    private Proof proof = Proof.NONE;
    private boolean connecting;

    Conversation(Run run, String service) {
        this.run = run;
        this.service = service;
        this.client = run.pick(run.nodes);
        this.server = run.otherThan(client);
        server.onStart(engine -> engine.bind(service, acceptorOn(run.host(server))));
    }

    @Override
    public void step() {
        keepConnected();
        live.forEach(Side::step);
    }

    @Override
    public boolean settle() {
        if (proof != Proof.GIVEN) {
            keepConnected();
        }
        live.removeIf(Side::isOver);
        live.forEach(Side::calmDown);
        Side side = current;
        if (side != null && proof == Proof.NONE && side.peer().isOpen()) {
            proof = Proof.WORKING;
            side.prove(() -> side.peer().prove(() -> closeOnceAllLanesAreUp(side)));
        }
        return proof == Proof.GIVEN && live.isEmpty() && !connecting;
    }

    @Override
    public void check() {
        for (Side side : sessions.values()) {
            side.check();
            side.peer().check();
        }
    }

    @Override
    public String toString() {
        return "conversation " + service + " at " + proof + " with " + live;
    }

    private void keepConnected() {
        live.removeIf(Side::isOver);
        if (current == null && !connecting && !client.isCrashed()) {
            connecting = true;
            client.engine()
                    .connect(server.address(), service, acceptorOn(run.host(client)))
                    .whenComplete((_, _) -> connecting = false);
        }
    }

    private Acceptor acceptorOn(Host host) {
        return session -> {
            Side connecting = sessions.computeIfAbsent(session.info().id(), _ -> Side.pair(run));
            Side side = session.info().outgoing() ? connecting : connecting.peer();
            live.add(side);
            if (session.info().outgoing()) {
                current = side;
                session.whenClosed().thenAccept(this::onClosed);
            }
            return side.open(session, host);
        };
    }

    private void closeOnceAllLanesAreUp(Side side) {
        side.session().status().thenAccept(status -> {
            if (!side.equals(current)) {
                return;
            }
            if (status.lanes().stream().allMatch(SessionStatus.Lane::up)) {
                proof = Proof.CLOSING;
                side.session().close();
            } else {
                run.fabric.after(ofMillis(5), () -> closeOnceAllLanesAreUp(side));
            }
        });
    }

    private void onClosed(SessionEvent.Closed closed) {
        run.require(
                proof != Proof.CLOSING || closed.reason() != CloseReason.CLOSE_TIMED_OUT,
                () -> "a healthy session did not drain: " + closed);
        proof = proof == Proof.CLOSING && closed.reason() == CloseReason.GRACEFUL ? Proof.GIVEN : Proof.NONE;
        current = null;
    }
}
