package io.reverbs.verbs;

import io.reverbs.config.QueuePairSettings;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a queue pair.
 *
 * @param completions where both its sends and its receives complete
 * @param sharedReceives where it takes receives from, or null for a queue of its own of {@code receiveDepth}
 * @param settings its send depth and timers
 */
public record QueuePairSpec(
        CompletionQueue completions,
        @Nullable SharedReceiveQueue sharedReceives,
        int receiveDepth,
        int maxSegments,
        QueuePairSettings settings) {}
