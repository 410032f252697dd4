package io.reverbs.actors.internal;

import static io.reverbs.engine.Authenticator.Role.ACCEPTING;
import static io.reverbs.engine.Authenticator.Role.CONNECTING;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.Authenticator;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.control.Challenges;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import io.reverbs.engine.internal.control.Terms;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connecting end of one handshake: hello, challenge, proof, accept. It repeats its last message until that is
 * answered. The main loop owns it.
 */
final class Dialler {
    private final Dial dial;
    private final Control.Hello hello;
    private final EngineContext engine;
    private final Loop loop;
    private final Runnable admission;
    private final Consumer<SessionHome.@Nullable Agreement> onEnd;
    private final Timer repeat;
    private final Timer deadline;
    private Control last;
    private Control.@Nullable Challenge challenge;
    private int repeats;
    private boolean accepted;
    private boolean ended;

    /** {@code onEnd} is told once: what was agreed, or null if the dial has been failed */
    Dialler(
            EngineContext engine,
            Dial dial,
            long attempt,
            Terms terms,
            Runnable admission,
            Consumer<SessionHome.@Nullable Agreement> onEnd) {
        this.engine = engine;
        this.loop = engine.mainLoop();
        this.dial = dial;
        this.admission = admission;
        this.onEnd = onEnd;
        this.hello = new Control.Hello(
                engine.address,
                attempt,
                engine.environment.incarnation(),
                terms,
                dial.service(),
                dial.options().principal(),
                dial.options().lanes(),
                dial.acceptor() instanceof SharingAcceptor);
        this.last = hello;
        this.repeat = loop.timer(this::send);
        this.deadline = loop.timer(() -> fail(
                CloseReason.PEER_UNREACHABLE,
                "no answer within reverbs.session.connect-timeout. Is an engine of that name running there, "
                        + "and is the address spelt as its actor system spells it?"));
    }

    void start() {
        deadline.set(loop.after(engine.settings.session().connectTimeout().toNanos()));
    }

    /** Says hello, unless its deadline has passed while it waited for its turn. Returns whether it did. */
    boolean greet() {
        if (!ended) {
            send();
        }
        return !ended;
    }

    CompletableFuture<?> result() {
        return dial.result();
    }

    void onAnswer(Control.Answer answer) {
        switch (answer) {
            case Control.Refusal refusal -> fail(refusal.reason(), refusal.detail());
            case Control.Challenge offered -> {
                // A second one matters only if it is from a peer that has restarted, and forgotten the first.
                if (!accepted && (challenge == null || challenge.incarnation() != offered.incarnation())) {
                    prove(offered);
                }
            }
            case Control.Accept accept -> {
                if (!accepted && challenge != null && challenge.incarnation() == accept.incarnation()) {
                    verify(accept, challenge);
                }
            }
        }
    }

    void fail(CloseReason reason, String detail) {
        if (end()) {
            admission.run();
            dial.fail(engine, reason, detail);
            onEnd.accept(null);
        }
    }

    private void prove(Control.Challenge offered) {
        challenge = offered;
        loop.offload(
                () -> proof(engine.authenticator, CONNECTING, hello, offered),
                proof -> {
                    if (!ended && offered.equals(challenge)) {
                        last = new Control.Proof(hello, offered, proof);
                        repeats = 0;
                        send();
                    }
                },
                this::onAuthenticatorFailed);
    }

    static byte[] proof(
            Authenticator authenticator, Authenticator.Role role, Control.Hello hello, Control.Challenge challenge) {
        byte[] proof = authenticator.prove(role, hello.principal(), Challenges.transcript(role, hello, challenge));
        if (proof.length > Authenticator.MAX_PROOF_BYTES) {
            throw new IllegalStateException("A proof may hold " + Authenticator.MAX_PROOF_BYTES + " bytes at most");
        }
        return proof;
    }

    private void verify(Control.Accept accept, Control.Challenge answered) {
        accepted = true;
        repeat.cancel();
        byte[] transcript = Challenges.transcript(ACCEPTING, hello, answered);
        loop.offload(
                () -> engine.authenticator.verify(ACCEPTING, hello.principal(), transcript, accept.proof()),
                genuine -> {
                    if (!genuine) {
                        fail(CloseReason.AUTHENTICATION_FAILED, "the peer could not prove itself");
                    } else if (end()) {
                        onEnd.accept(agreement(accept));
                    }
                },
                this::onAuthenticatorFailed);
    }

    private SessionHome.Agreement agreement(Control.Accept accept) {
        SessionKey key = new SessionKey(hello.attempt(), accept.acceptance());
        SessionInfo info = new SessionInfo(
                key.toString(),
                dial.peer(),
                accept.incarnation(),
                hello.service(),
                hello.principal(),
                hello.lanes(),
                true);
        return new SessionHome.Agreement(
                info, key, hello.shareable(), dial.options().recovery(), dial.acceptor(), admission);
    }

    private void onAuthenticatorFailed(RuntimeException failure) {
        engine.log.warn("The authenticator threw", failure);
        fail(
                CloseReason.AUTHENTICATION_FAILED,
                "this end's authenticator threw " + failure.getClass().getName());
    }

    private void send() {
        RecoverySettings recovery = dial.options().recovery();
        engine.send(dial.peer(), last);
        repeat.set(loop.after(RecoveryPolicy.controlRetry(recovery, repeats++)));
    }

    private boolean end() {
        boolean first = !ended;
        ended = true;
        repeat.cancel();
        deadline.cancel();
        return first;
    }
}
