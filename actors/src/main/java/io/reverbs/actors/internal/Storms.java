package io.reverbs.actors.internal;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Lets through the first few lines of each kind in a period, and counts the rest. A kind of failure that has not been
 * seen yet therefore shows even in the midst of a storm of others. Safe on any thread.
 */
final class Storms {
    static final Duration PERIOD = Duration.ofSeconds(10);
    static final int BURST = 10;
    /** Beyond this, the new kinds of a level count as one. */
    private static final int MOST_KINDS = 256;

    /** The lines of one kind that were held back. */
    record Summary(
            Level level, long count, String last, @Nullable Throwable lastFailure) {}

    private record Kind(Level level, String topic) {}

    private static final class Tally {
        long seen;
        String last = "";

        @Nullable
        Throwable lastFailure;
    }

    private final Runnable onPeriodStarted;
    private final Map<Kind, Tally> tallies = new LinkedHashMap<>();

    /** @param onPeriodStarted must see to it that {@link #endPeriod} is called a {@link #PERIOD} later */
    Storms(Runnable onPeriodStarted) {
        this.onPeriodStarted = onPeriodStarted;
    }

    synchronized boolean admit(Level level, String topic, String message, @Nullable Throwable failure) {
        if (tallies.isEmpty()) {
            onPeriodStarted.run();
        }
        Kind kind = new Kind(
                level,
                failure == null ? topic : topic + " " + failure.getClass().getName());
        boolean hasRoom = tallies.size() < MOST_KINDS || tallies.containsKey(kind);
        Tally tally = tallies.computeIfAbsent(hasRoom ? kind : new Kind(level, ""), _ -> new Tally());
        tally.last = message;
        tally.lastFailure = failure;
        return ++tally.seen <= BURST;
    }

    synchronized List<Summary> endPeriod() {
        List<Summary> summaries = tallies.entrySet().stream()
                .filter(entry -> entry.getValue().seen > BURST)
                .map(entry -> new Summary(
                        entry.getKey().level,
                        entry.getValue().seen - BURST,
                        entry.getValue().last,
                        entry.getValue().lastFailure))
                .toList();
        tallies.clear();
        return summaries;
    }
}
