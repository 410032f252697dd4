package io.reverbs.config;

import static io.reverbs.config.Block.MAX_BYTES;

/** The {@code reverbs.admission} block: limits for the engine as a whole, and for each principal. */
public record AdmissionSettings(
        int maxSessions,
        int maxSessionsPerPrincipal,
        int maxQueuePairs,
        int maxQueuePairsPerPrincipal,
        long maxStaging,
        long maxStagingPerPrincipal,
        int maxReady,
        int maxReadyPerPrincipal) {

    private static final int MAX_COUNT = 65536;

    static AdmissionSettings read(Block block) {
        var limits = new AdmissionSettings(
                block.count("max-sessions", 1, MAX_COUNT),
                block.count("max-sessions-per-principal", 1, MAX_COUNT),
                block.count("max-queue-pairs", 1, MAX_COUNT),
                block.count("max-queue-pairs-per-principal", 1, MAX_COUNT),
                block.size("max-staging", 1, MAX_BYTES),
                block.size("max-staging-per-principal", 1, MAX_BYTES),
                block.count("max-ready", 1, MAX_COUNT),
                block.count("max-ready-per-principal", 1, MAX_COUNT));
        requireShare(block, "max-sessions", limits.maxSessions, limits.maxSessionsPerPrincipal);
        requireShare(block, "max-queue-pairs", limits.maxQueuePairs, limits.maxQueuePairsPerPrincipal);
        requireShare(block, "max-staging", limits.maxStaging, limits.maxStagingPerPrincipal);
        requireShare(block, "max-ready", limits.maxReady, limits.maxReadyPerPrincipal);
        return limits;
    }

    private static void requireShare(Block block, String totalKey, long total, long perPrincipal) {
        block.require(perPrincipal <= total, totalKey + "-per-principal", "at most", totalKey);
    }
}
