package io.reverbs.engine.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.internal.session.RecoveryPolicy.Breakage;
import io.reverbs.engine.internal.session.RecoveryPolicy.GiveUp;
import io.reverbs.engine.internal.session.RecoveryPolicy.Rebuild;
import io.reverbs.engine.internal.session.RecoveryPolicy.Verdict;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryPolicyTest {
    private final RecoveryPolicy policy =
            new RecoveryPolicy(ReverbsSettings.defaults().recovery());

    private Verdict judge(Status status, int attempts, long second) {
        return policy.judge(
                new Breakage(Fault.of(status), attempts, true),
                Duration.ofSeconds(second).toNanos());
    }

    @Test
    void anUnreachablePeerIsTriedAtOnceThenWithBackoffAndNoBudget() {
        assertThat(IntStream.of(0, 1, 2, 3, 9, Integer.MAX_VALUE)
                        .mapToObj(attempts -> (Rebuild) judge(Status.RETRY_EXCEEDED, attempts, 0)))
                .extracting(rebuild -> Duration.ofNanos(rebuild.delayNanos()).toMillis())
                .containsExactly(0L, 10L, 20L, 40L, 2000L, 2000L);
    }

    @ParameterizedTest
    @CsvSource({
        "REMOTE_ACCESS, 16, TOO_MANY_REJECTIONS, reverbs.recovery.rejected-budget",
        "LOCAL_PROTECTION, 3, LOCAL_FAULT, reverbs.recovery.local-error-budget"
    })
    void aBudgetEndsTheSessionAndRefillsNoFurtherThanFull(Status status, int budget, CloseReason reason, String key) {
        for (long second : new long[] {0, 3000}) {
            for (int i = 0; i < budget; i++) {
                assertThat(judge(status, 0, second)).isEqualTo(new Rebuild(0, false));
            }
            assertThat(judge(status, 0, second)).isInstanceOfSatisfying(GiveUp.class, end -> {
                assertThat(end.reason()).isEqualTo(reason);
                assertThat(end.detail()).contains(key, status.name());
            });
        }
    }

    @Test
    void rareFaultsNeverAddUp() {
        for (int i = 0; i < 100; i++) {
            assertThat(judge(Status.LOCAL_LENGTH, 0, 10L * i)).isInstanceOf(Rebuild.class);
        }
    }

    @Test
    void aLaneThatNeverWorkedIsCalledMisconfigured() {
        Fault fault = Fault.of(Status.RETRY_EXCEEDED);
        assertThat(policy.judge(new Breakage(fault, 2, false), 0)).isInstanceOf(Rebuild.class);
        assertThat(policy.judge(new Breakage(fault, 3, false), 0))
                .isInstanceOfSatisfying(
                        GiveUp.class, end -> assertThat(end.reason()).isEqualTo(CloseReason.MISCONFIGURED));
    }
}
