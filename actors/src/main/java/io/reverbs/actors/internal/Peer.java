package io.reverbs.actors.internal;

import static io.reverbs.engine.Authenticator.Role.ACCEPTING;
import static io.reverbs.engine.Authenticator.Role.CONNECTING;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Session;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.control.Challenges;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import io.reverbs.engine.internal.session.SessionMachine;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** All that an engine has going with one other: handshakes either way, and sessions. The main loop owns it. */
final class Peer {
    /** A control message for the peer's actor. */
    record Incoming(Control message) implements Note {}

    /** More at once would queue at the peer for longer than a new lane waits for its first acknowledgement. */
    private static final int MOST_OPENING = 32;

    private final EngineContext engine;
    private final Peers peers;
    private final EngineAddress address;
    private final Map<Long, Dialler> diallers = new LinkedHashMap<>();
    private final ArrayDeque<Dialler> queued = new ArrayDeque<>(0);
    private final Set<Long> verifying = new HashSet<>();
    /** By attempt, to say again while the session lives. */
    private final Map<Long, Control.Accept> accepted = new HashMap<>();

    private final Map<SessionKey, SessionHome> sessions = new LinkedHashMap<>();
    private int opening;
    private int inMailbox;
    private long lastIncarnation;
    private boolean dismissed;

    Peer(EngineContext engine, Peers peers, EngineAddress address) {
        this.engine = engine;
        this.peers = peers;
        this.address = address;
    }

    /** The peer's actor, which takes its control messages. */
    Behavior<Incoming> behavior() {
        return Behaviors.receive(Incoming.class)
                .onAnyMessage(incoming -> {
                    inMailbox--;
                    onControl(incoming.message);
                    retireIfIdle();
                    return Behaviors.same();
                })
                .onSignal(PostStop.class, _ -> {
                    dismiss(CloseReason.INTERNAL_ERROR, "the peer's actor stopped");
                    return Behaviors.same();
                })
                .build();
    }

    Incoming enclose(Control message) {
        inMailbox++;
        return new Incoming(message);
    }

    void dial(Dial dial, Runnable admission) {
        long attempt = engine.mainLoop().random().nextLong();
        Dialler dialler = new Dialler(engine, dial, attempt, peers.terms(), admission, agreement -> {
            diallers.remove(attempt);
            if (agreement != null) {
                open(agreement, dial.result());
            }
            retireIfIdle();
        });
        diallers.put(attempt, dialler);
        dialler.start();
        queued.add(dialler);
        greetQueued();
    }

    private void greetQueued() {
        while (opening < MOST_OPENING && !queued.isEmpty()) {
            Dialler next = queued.remove();
            if (next.greet()) {
                opening++;
                var _ = next.result().whenCompleteAsync((_, _) -> onOpeningEnded(), engine.mainLoop());
            }
        }
    }

    private void onOpeningEnded() {
        opening--;
        greetQueued();
    }

    void stopDialling(CloseReason reason, String detail) {
        List.copyOf(diallers.values()).forEach(dialler -> dialler.fail(reason, detail));
    }

    void dismiss(CloseReason reason, String detail) {
        dismissed = true;
        stopDialling(reason, detail);
        sessions.values().forEach(session -> session.end(reason, detail));
        peers.forget(address, this);
    }

    private void onControl(Control message) {
        switch (message) {
            case Control.Answer answer -> {
                Dialler dialler = diallers.get(answer.attempt());
                if (dialler != null) {
                    dialler.onAnswer(answer);
                }
            }
            case Control.OfSession ofSession -> {
                SessionHome session = sessions.get(ofSession.key());
                if (session == null) {
                    peers.disown(ofSession);
                } else {
                    session.deliver(ofSession);
                }
            }
            case Control.Proof proof -> onProof(proof);
            case Control.Hello _, Control.ForeignHello _ -> throw new IllegalStateException("The engine answers these");
        }
    }

    private void onProof(Control.Proof proof) {
        Control.Hello hello = proof.hello();
        Control.Accept again = accepted.get(hello.attempt());
        if (again != null) {
            engine.send(address, again);
        } else if (!verifying.contains(hello.attempt()) && peers.beginVerifying()) {
            verifying.add(hello.attempt());
            engine.mainLoop().offload(() -> verify(proof), ours -> onVerified(hello, ours), failure -> {
                engine.log.warn("The authenticator threw", failure);
                onVerified(hello, Optional.empty());
            });
        }
    }

    /** Blocks. Returns this end's proof, if the peer's holds. */
    private Optional<byte[]> verify(Control.Proof proof) {
        Control.Hello hello = proof.hello();
        byte[] transcript = Challenges.transcript(CONNECTING, hello, proof.challenge());
        return engine.authenticator.verify(CONNECTING, hello.principal(), transcript, proof.proof())
                ? Optional.of(Dialler.proof(engine.authenticator, ACCEPTING, hello, proof.challenge()))
                : Optional.empty();
    }

    private void onVerified(Control.Hello hello, Optional<byte[]> ours) {
        verifying.remove(hello.attempt());
        peers.endVerifying();
        Acceptor acceptor = engine.services.get(hello.service());
        if (ours.isEmpty()) {
            peers.refuse(
                    hello, CloseReason.AUTHENTICATION_FAILED, "the proof of " + hello.principal() + " does not hold");
        } else if (acceptor == null) {
            peers.refuse(hello, CloseReason.NO_SUCH_SERVICE, "nothing is bound to " + hello.service());
        } else if (!dismissed && peers.isAccepting()) {
            admit(hello, acceptor, ours.get());
        }
        retireIfIdle();
    }

    private void admit(Control.Hello hello, Acceptor acceptor, byte[] ours) {
        SessionKey key =
                new SessionKey(hello.attempt(), engine.mainLoop().random().nextLong());
        SessionInfo info = new SessionInfo(
                key.toString(), address, hello.incarnation(), hello.service(), hello.principal(), hello.lanes(), false);
        noteIncarnation(hello.incarnation());
        SharingAcceptor sharer = hello.shareable() && acceptor instanceof SharingAcceptor endpoint ? endpoint : null;
        Optional<String> declined =
                sharer != null && sharer.crosses(info) ? Optional.of(SharingAcceptor.CROSSED) : decline(acceptor, info);
        if (declined.isPresent()) {
            peers.refuse(hello, CloseReason.DECLINED, declined.get());
            return;
        }
        Runnable admission;
        try {
            admission = engine.admission.admitSession(hello.principal(), hello.lanes());
        } catch (OperationException limit) {
            peers.refuse(hello, CloseReason.LIMIT_REACHED, limit.detail());
            return;
        }
        if (!engine.challenges.spend(hello, engine.mainLoop().now())) {
            admission.run(); // A copy of the proof of a session that has ended.
            return;
        }
        Control.Accept accept = new Control.Accept(
                engine.address, hello.attempt(), engine.environment.incarnation(), key.acceptance(), ours);
        accepted.put(hello.attempt(), accept);
        CompletableFuture<Session> established = new CompletableFuture<>();
        if (sharer != null) {
            sharer.expect(info, established);
        }
        open(
                new SessionHome.Agreement(
                        info, key, hello.shareable(), engine.settings.recovery(), acceptor, admission),
                established);
        engine.send(address, accept);
    }

    private Optional<String> decline(Acceptor acceptor, SessionInfo candidate) {
        try {
            return acceptor.decline(candidate);
        } catch (RuntimeException failure) {
            engine.log.warn("An acceptor threw", failure);
            return Optional.of("the service failed");
        }
    }

    /** A handshake can be late, so it proves no restart; but the peer's answer to a probe does. */
    private void noteIncarnation(long incarnation) {
        if (incarnation != lastIncarnation) {
            lastIncarnation = incarnation;
            sessions.values().forEach(session -> session.withMachine(SessionMachine::probe));
        }
    }

    private void open(SessionHome.Agreement agreement, CompletableFuture<Session> established) {
        noteIncarnation(agreement.info().peerIncarnation());
        SessionHome session = peers.house(agreement, established);
        // An engine that calls itself has both ends of the session, and files the second under the key reversed.
        SessionKey key = agreement.key();
        boolean second = address.equals(engine.address) && agreement.info().outgoing();
        SessionKey filed = second ? new SessionKey(key.acceptance(), key.attempt()) : key;
        SessionHome first = second ? sessions.get(key) : null;
        if (first != null) {
            first.pairWith(session);
        }
        sessions.put(filed, session);
        var _ = session.released.thenRunAsync(
                () -> {
                    sessions.remove(filed);
                    if (!agreement.info().outgoing()) {
                        accepted.remove(agreement.key().attempt());
                    }
                    retireIfIdle();
                },
                engine.mainLoop());
        session.open();
    }

    private void retireIfIdle() {
        if (inMailbox == 0 && diallers.isEmpty() && verifying.isEmpty() && sessions.isEmpty()) {
            peers.forget(address, this);
        }
    }
}
