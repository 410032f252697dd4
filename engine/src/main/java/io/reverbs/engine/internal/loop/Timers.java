package io.reverbs.engine.internal.loop;

import java.util.Comparator;
import java.util.TreeSet;

/** The timers of a loop that are set, soonest first, and in the order set where they tie. */
public final class Timers {
    private final TreeSet<Timer> pending =
            new TreeSet<>(Comparator.<Timer>comparingLong(timer -> timer.at).thenComparingLong(timer -> timer.order));
    private long next = Timer.NEVER;
    private long order;

    public long next() {
        return next;
    }

    /** Runs the soonest timer if it is due, and says whether it was. */
    public boolean fireNext(long now) {
        if (next > now) {
            return false;
        }
        Timer due = pending.first();
        move(due, Timer.NEVER);
        due.action.run();
        return true;
    }

    void move(Timer timer, long time) {
        if (timer.at != Timer.NEVER) {
            pending.remove(timer);
        }
        timer.at = time;
        timer.order = order++;
        if (time != Timer.NEVER) {
            pending.add(timer);
        }
        next = pending.isEmpty() ? Timer.NEVER : pending.first().at;
    }
}
