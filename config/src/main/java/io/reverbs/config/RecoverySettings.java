package io.reverbs.config;

import java.time.Duration;

/** The {@code reverbs.recovery} block. */
public record RecoverySettings(
        Duration deadline,
        Duration drainTimeout,
        Duration minBackoff,
        Duration maxBackoff,
        Duration controlRetry,
        int rejectedBudget,
        int localErrorBudget,
        int unprovenBudget,
        Duration refillAfter) {

    static RecoverySettings read(Block block) {
        var recovery = new RecoverySettings(
                block.duration("deadline"),
                block.duration("drain-timeout"),
                block.duration("min-backoff"),
                block.duration("max-backoff"),
                block.duration("control-retry"),
                block.count("rejected-budget", 0, Integer.MAX_VALUE),
                block.count("local-error-budget", 0, Integer.MAX_VALUE),
                block.count("unproven-budget", 0, Integer.MAX_VALUE),
                block.duration("refill-after"));
        block.require(recovery.minBackoff.compareTo(recovery.maxBackoff) <= 0, "min-backoff", "at most", "max-backoff");
        return recovery;
    }
}
