package io.reverbs.engine.internal.admission;

import io.reverbs.config.AdmissionSettings;
import io.reverbs.engine.OperationException;
import org.jspecify.annotations.Nullable;

/** An engine's quotas. */
public record Admission(Quota sessions, Quota queuePairs, Quota staging, Quota ready) {
    public static Admission of(AdmissionSettings limits) {
        return new Admission(
                new Quota("max-sessions", limits.maxSessions(), limits.maxSessionsPerPrincipal()),
                new Quota("max-queue-pairs", limits.maxQueuePairs(), limits.maxQueuePairsPerPrincipal()),
                new Quota("max-staging", limits.maxStaging(), limits.maxStagingPerPrincipal()),
                new Quota("max-ready", limits.maxReady(), limits.maxReadyPerPrincipal()));
    }

    /**
     * Takes room for a session and its lanes, or neither.
     *
     * @param principal null for a session that this engine opens
     * @return gives the room back
     */
    public Runnable admitSession(@Nullable String principal, int lanes) {
        Runnable session = take(sessions, principal, 1);
        try {
            Runnable pairs = take(queuePairs, principal, lanes);
            return () -> {
                pairs.run();
                session.run();
            };
        } catch (OperationException refusal) {
            session.run();
            throw refusal;
        }
    }

    private static Runnable take(Quota quota, @Nullable String principal, long amount) {
        if (principal == null) {
            quota.takeUnowned(amount);
            return () -> quota.giveUnowned(amount);
        }
        quota.take(principal, amount);
        return () -> quota.give(principal, amount);
    }
}
