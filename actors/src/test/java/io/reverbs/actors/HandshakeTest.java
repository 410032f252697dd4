package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.Authenticator;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.ControlCodec;
import io.reverbs.engine.internal.control.SessionKey;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest extends TwoEngines {
    private static final String SECRETS =
            "security.secrets { default = the-operators-own-secret, a = the-secret-of-tenant-a }\n";

    /** Shows {@code mine}, and believes whoever shows "good". */
    private record Badge(String mine) implements Authenticator {
        @Override
        public byte[] prove(Role role, String principal, byte[] challenge) {
            return mine.getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public boolean verify(Role role, String principal, byte[] challenge, byte[] proof) {
            if (proof.length == 0) {
                throw new IllegalStateException("No badge at all");
            }
            return Arrays.equals(proof, new Badge("good").prove(role, principal, challenge));
        }
    }

    private Engine serving(String hocon) {
        Engine engine = engine(hocon);
        engine.bind("service", ECHO);
        return engine;
    }

    private static CompletionStage<Session> dial(Engine from, Engine to, String principal, int lanes) {
        ConnectOptions options = ConnectOptions.from(from.settings());
        return from.connect(
                to.address(), "service", ECHO, options.withPrincipal(principal).withLanes(lanes));
    }

    private static void assertRefused(CompletionStage<Session> dial, CloseReason reason, String... words) {
        OperationException refusal = failureOf(dial);
        assertThat(refusal.closeReason()).contains(reason);
        assertThat(refusal).hasMessageContainingAll(words);
    }

    @ParameterizedTest
    @CsvSource({
        "deployment-id = staging, reverbs.deployment-id) differs: staging",
        "epoch = 7, reverbs.epoch) differs: 7",
        "session.window = 2MiB, settings digest",
        "session.packet-size = 8KiB, settings digest",
        "session.max-message-size = 1MiB, settings digest"
    })
    void aDifferenceIsNamed(String setting, String named) {
        assertRefused(engine(setting).connect(serving("").address(), "service"), CloseReason.INCOMPATIBLE, named);
    }

    @Test
    void soAreAnotherVersionAndAnotherProviderAndNonsenseChangesNothing() {
        try (Puppet puppet = new Puppet(serving(""))) {
            puppet.say(new byte[] {1, 2, 3});
            Control foreign = new Control.ForeignHello(puppet.address, 1, ControlCodec.VERSION + 1);
            assertThat(puppet.ask(foreign, Control.Refusal.class).detail()).contains("protocol version differs");
            assertThat(puppet.ask(puppet.hello(2, "ibverbs"), Control.Refusal.class)
                            .detail())
                    .contains("reverbs.provider", "ibverbs", "soft");
        }
    }

    @Test
    void aPrincipalIsWhoeverProvesItsSecret() {
        Engine guarded = engine(SECRETS);
        CompletableFuture<String> principal = new CompletableFuture<>();
        guarded.bind("service", opened -> {
            principal.complete(opened.info().principal());
            return ECHO.handlerFor(opened);
        });
        Engine tenant = engine("security { principal = a, secrets.a = the-secret-of-tenant-a }");

        await(tenant.connect(guarded.address(), "service"));

        assertThat(await(principal)).isEqualTo("a");
        assertRefused(dial(tenant, guarded, "default", 1), CloseReason.AUTHENTICATION_FAILED, "default");
    }

    @ParameterizedTest
    @CsvSource({"a, secrets.a = not-the-secret-of-tenant-a", "b, secrets.b = the-secret-of-tenant-a", "a, secrets {}"})
    void aWrongSecretAnUnknownPrincipalAndNoSecretGetOneAnswerThatHidesTheServices(String principal, String secret) {
        Engine guarded = engine(SECRETS);
        Engine stranger = engine("security { principal = " + principal + ", " + secret + " }");
        assertRefused(
                stranger.connect(guarded.address(), "unbound"),
                CloseReason.AUTHENTICATION_FAILED,
                "the proof of " + principal + " does not hold");
        assertThat(guarded.stats().sessions()).isZero();
    }

    @Test
    void aServerMustProveItselfToo() {
        assertRefused(
                engine(SECRETS).connect(serving("").address(), "service"),
                CloseReason.AUTHENTICATION_FAILED,
                "could not prove itself");
    }

    @Test
    void aServicesOwnAuthenticatorDecidesAndOneThatThrowsRefuses() {
        Engine[] engines = Arrays.stream(new String[] {"good", "good", "bad", ""})
                .map(badge -> Reverbs.get(node.system).start(node.settings(provider()), new Badge(badge)))
                .toArray(Engine[]::new);
        engines[0].bind("service", ECHO);
        assertRefused(dial(engines[2], engines[0], "a", 1), CloseReason.AUTHENTICATION_FAILED, "does not hold");
        assertRefused(dial(engines[3], engines[0], "a", 1), CloseReason.AUTHENTICATION_FAILED, "does not hold");
        assertThat(await(dial(engines[1], engines[0], "a", 1)).info().principal())
                .isEqualTo("a");
        Arrays.stream(engines).forEach(engine -> await(engine.stop()));
    }

    @Test
    void aProofOpensOneSessionHoweverOftenItIsReplayed() {
        Engine guarded = serving(SECRETS);
        CompletableFuture<SessionEvent> closed = eventOf(guarded, SessionEvent.Closed.class);
        try (Puppet puppet = new Puppet(guarded)) {
            Control.Proof proof = puppet.proof(1);
            long acceptance = puppet.ask(proof, Control.Accept.class).acceptance();
            assertThat(puppet.ask(proof, Control.Accept.class).acceptance()).isEqualTo(acceptance);

            Control.Proof other = puppet.proof(2);
            Control stolen = new Control.Proof(other.hello(), other.challenge(), proof.proof());
            assertThat(puppet.ask(stolen, Control.Refusal.class).reason()).isEqualTo(CloseReason.AUTHENTICATION_FAILED);

            puppet.say(new Control.Closed(puppet.address, new SessionKey(1, acceptance), CloseReason.ABORTED, ""));
            await(closed);
            puppet.say(proof);
            puppet.say(other);
            // Until the old session has let go of all it held, its acceptance is repeated.
            Control.Accept accept = puppet.hear(Control.Accept.class);
            while (accept.attempt() == 1) {
                assertThat(accept.acceptance()).isEqualTo(acceptance);
                accept = puppet.hear(Control.Accept.class);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"max-sessions, 1", "max-queue-pairs, 2"})
    void aLimitIsNamedSparesOtherPrincipalsAndIsGivenBack(String limit, int lanes) {
        Engine limited =
                serving("admission { %s = %d, %s-per-principal = %d }".formatted(limit, 2 * lanes, limit, lanes));
        Engine caller = engine("");
        await(dial(caller, limited, "a", lanes));
        assertRefused(dial(caller, limited, "a", 1), CloseReason.LIMIT_REACHED, limit + "-per-principal = " + lanes);
        await(dial(caller, limited, "b", lanes));
        assertRefused(dial(caller, limited, "c", 1), CloseReason.LIMIT_REACHED, limit + " = " + 2 * lanes);
        assertRefused(dial(limited, caller, "c", 1), CloseReason.LIMIT_REACHED, limit + " = " + 2 * lanes);

        limited.sessions().forEach(open -> await(open.close()));
        await(dial(caller, limited, "a", lanes));
    }
}
