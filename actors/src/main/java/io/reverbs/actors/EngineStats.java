package io.reverbs.actors;

import io.reverbs.engine.Counter;
import java.time.Duration;
import java.util.Map;

/**
 * An engine's counters and gauges. They are read while the loops run, so they need not add up exactly.
 *
 * @param buffers those that a lease, an operation or a grant still holds
 * @param longestTurn the longest that any loop has gone without polling, since the engine started
 * @param longestRecentTurn the same, but each loop forgets its longest after a minute
 */
public record EngineStats(
        Map<Counter, Long> counters,
        long sessions,
        long queuePairs,
        long stagingBytes,
        long readyTransfers,
        long registeredBytes,
        long leasedBytes,
        int buffers,
        int waitingLeases,
        Duration longestTurn,
        Duration longestRecentTurn) {
    public long count(Counter counter) {
        return counters.getOrDefault(counter, 0L);
    }
}
