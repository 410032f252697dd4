package io.reverbs.testkit.internal;

import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Virtual time in nanoseconds, and all that is due on it. Events of one instant run in the order scheduled. */
public final class Scheduler {
    private record Event(long time, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final long owner = Thread.currentThread().threadId();
    private @Nullable String intruder;
    private long now;
    private long scheduled;

    public long now() {
        return now;
    }

    /** The name of another thread that has scheduled something, so that the seed no longer fixes the run. */
    public synchronized @Nullable String intruder() {
        return intruder;
    }

    public long eventCount() {
        return scheduled;
    }

    /** Pekko's timers may call this from their own thread. */
    public synchronized void at(long time, Runnable action) {
        if (Thread.currentThread().threadId() != owner) {
            intruder = Thread.currentThread().getName();
        }
        events.add(new Event(Math.max(time, now), scheduled++, action));
    }

    public void after(long nanos, Runnable action) {
        at(now + nanos, action);
    }

    /** Runs the next event. If none is due by {@code limit}, moves the time there and returns false. */
    public boolean step(long limit) {
        Event next = take(limit);
        if (next != null) {
            next.action.run();
        }
        return next != null;
    }

    private synchronized @Nullable Event take(long limit) {
        Event next = events.peek();
        if (next == null || next.time > limit) {
            now = Math.max(now, limit);
            return null;
        }
        now = next.time;
        return events.remove();
    }
}
