package io.reverbs.engine.internal.session;

import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.CloseReason;
import java.time.Duration;

/** A supervisor's judgement of one session: whether a broken lane is rebuilt, and how soon. */
public final class RecoveryPolicy {
    /** What to do about a broken lane. */
    public sealed interface Verdict {}

    /** Rebuild after the delay; with {@code replace}, on a new queue pair. */
    public record Rebuild(long delayNanos, boolean replace) implements Verdict {}

    public record GiveUp(CloseReason reason, String detail) implements Verdict {}

    /**
     * A lane that has broken and drained.
     *
     * @param attempts rebuilds since it last worked
     * @param proven whether it has ever carried a packet
     */
    public record Breakage(Fault fault, int attempts, boolean proven) {}

    /** Refills evenly, so that rare faults never add up. */
    private final class Budget {
        private final String key;
        private final int size;
        private double left;
        private long asOf;

        Budget(String key, int size) {
            this.key = key;
            this.size = size;
            this.left = size;
        }

        Verdict spend(long now, Rebuild rebuild, CloseReason otherwise, Fault fault) {
            left = Math.min(
                    size,
                    left + (double) size * (now - asOf) / settings.refillAfter().toNanos());
            asOf = now;
            if (left < 1) {
                return new GiveUp(otherwise, "reverbs.recovery." + key + " = " + size + " is spent; " + fault.detail());
            }
            left--;
            return rebuild;
        }
    }

    private final RecoverySettings settings;
    private final Budget rejections;
    private final Budget localErrors;

    public RecoveryPolicy(RecoverySettings settings) {
        this.settings = settings;
        this.rejections = new Budget("rejected-budget", settings.rejectedBudget());
        this.localErrors = new Budget("local-error-budget", settings.localErrorBudget());
    }

    /** {@code first}, doubled so many times, but no more than {@code most}. */
    public static long backoff(Duration first, Duration most, int doublings) {
        return (long) Math.min(Math.scalb((double) first.toNanos(), doublings), (double) most.toNanos());
    }

    /** How long to wait before saying again what has been said so many times. */
    public static long controlRetry(RecoverySettings settings, int repeats) {
        return Math.max(
                settings.controlRetry().toNanos(), backoff(settings.controlRetry(), settings.maxBackoff(), repeats));
    }

    static String misconfigured(String lastSeen) {
        return "the peer answers over remoting, but no packet has ever crossed the lane (" + lastSeen
                + "). Check that the two ends' RDMA addresses or soft listeners reach each other, the MTU, and any firewall";
    }

    public Verdict judge(Breakage breakage, long now) {
        Fault fault = breakage.fault;
        if (!breakage.proven && breakage.attempts >= settings.unprovenBudget()) {
            return new GiveUp(CloseReason.MISCONFIGURED, misconfigured(fault.detail()));
        }
        long delay = breakage.attempts == 0
                ? 0
                : backoff(settings.minBackoff(), settings.maxBackoff(), breakage.attempts - 1);
        Rebuild rebuild = new Rebuild(delay, false);
        return switch (fault.errorClass()) {
            case PEER_UNREACHABLE, PEER_NOT_READY, FLUSHED -> rebuild;
            case PEER_REJECTED -> rejections.spend(now, rebuild, CloseReason.TOO_MANY_REJECTIONS, fault);
            case LOCAL_ERROR -> localErrors.spend(now, rebuild, CloseReason.LOCAL_FAULT, fault);
            case FATAL -> localErrors.spend(now, new Rebuild(delay, true), CloseReason.LOCAL_FAULT, fault);
        };
    }
}
