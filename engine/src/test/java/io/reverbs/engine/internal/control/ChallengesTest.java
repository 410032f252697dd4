package io.reverbs.engine.internal.control;

import static io.reverbs.engine.Authenticator.Role.ACCEPTING;
import static io.reverbs.engine.Authenticator.Role.CONNECTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.EngineAddress;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChallengesTest {
    private static final EngineAddress SERVER = EngineAddress.parse("pekko://a/server");
    private static final long LIFETIME = 100;

    private final Challenges challenges = new Challenges(SERVER, 1, LIFETIME, new Random(1));
    private final Control.Hello hello = hello(1, "tenant");
    private final Control.Challenge challenge = challenges.issue(hello, 50);
    private final Control.Proof proof = new Control.Proof(hello, challenge, new byte[0]);

    private static Control.Hello hello(long attempt, String principal) {
        Terms terms = new Terms("default", 0, 0, "soft", "direct");
        return new Control.Hello(
                EngineAddress.parse("pekko://a/client"), attempt, 2, terms, "echo", principal, 1, false);
    }

    @Test
    void aChallengeIsFreshForItsLifetimeOnly() {
        assertThat(challenges.isFresh(proof, 50 + LIFETIME)).isTrue();
        assertThat(challenges.isFresh(proof, 51 + LIFETIME)).isFalse();
        var redated = new Control.Challenge(SERVER, 1, 1, 500, challenge.cookie());
        assertThat(challenges.isFresh(new Control.Proof(hello, redated, new byte[0]), 500))
                .isFalse();
    }

    @Test
    void itHoldsForNoOtherHelloAndNoOtherIncarnation() {
        assertThat(challenges.isFresh(new Control.Proof(hello(1, "admin"), challenge, new byte[0]), 50))
                .isFalse();
        assertThat(new Challenges(SERVER, 3, LIFETIME, new Random(2)).isFresh(proof, 50))
                .isFalse();
    }

    @Test
    void oneEndsProofCannotBeReflectedAsTheOthers() {
        assertThat(Challenges.transcript(CONNECTING, hello, challenge))
                .isNotEqualTo(Challenges.transcript(ACCEPTING, hello, challenge));
    }

    @Test
    void aHelloOpensOneSessionAndIsForgottenWhenItsChallengeIsStale() {
        assertThat(challenges.spend(hello, 50)).isTrue();
        assertThat(challenges.spend(hello(2, "tenant"), 60)).isTrue();
        assertThat(challenges.spend(hello, 50 + LIFETIME)).isFalse();
        assertThat(challenges.spend(hello, 51 + LIFETIME)).isTrue();
    }
}
