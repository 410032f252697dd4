package io.reverbs.testkit.internal;

/** An action that runs once at the earliest time asked for, however often it is asked. */
public final class Alarm {
    public static final long NEVER = Long.MAX_VALUE;

    private final Scheduler scheduler;
    private final Runnable action;
    private long due = NEVER;

    public Alarm(Scheduler scheduler, Runnable action) {
        this.scheduler = scheduler;
        this.action = action;
    }

    public void within(long nanos) {
        long now = scheduler.now();
        if (nanos < due - now) {
            long time = now + Math.max(0, nanos);
            due = time;
            scheduler.at(time, () -> {
                if (due == time) {
                    due = NEVER;
                    action.run();
                }
            });
        }
    }
}
