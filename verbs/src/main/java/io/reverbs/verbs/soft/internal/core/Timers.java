package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.soft.internal.wire.Wire;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A channel's running timers. Only a queue pair in trouble has one, so a healthy channel never reads the clock. */
final class Timers {
    private final Wire clock;
    private final Map<Requester, Long> deadlines = new LinkedHashMap<>();
    /** No deadline is earlier, though a cancelled one may have been this early. */
    private long earliest;

    Timers(Wire clock) {
        this.clock = clock;
    }

    void start(Requester owner, long delayNanos) {
        if (delayNanos != Limits.FOR_EVER) {
            long deadline = clock.nanoTime() + delayNanos;
            if (deadlines.isEmpty() || deadline - earliest < 0) {
                earliest = deadline;
            }
            deadlines.put(owner, deadline);
        }
    }

    void cancel(Requester owner) {
        deadlines.remove(owner);
    }

    long nanosToNext() {
        return deadlines.isEmpty() ? Limits.FOR_EVER : earliest - clock.nanoTime();
    }

    void fireDue() {
        if (nanosToNext() > 0) {
            return;
        }
        long now = clock.nanoTime();
        long soonest = Limits.FOR_EVER;
        List<Requester> due = new ArrayList<>();
        for (Map.Entry<Requester, Long> timer : deadlines.entrySet()) {
            long left = timer.getValue() - now;
            if (left <= 0) {
                due.add(timer.getKey());
            } else {
                soonest = Math.min(soonest, left);
            }
        }
        earliest = now + soonest;
        due.forEach(deadlines::remove);
        due.forEach(Requester::onTimer);
    }
}
