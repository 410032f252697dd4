package io.reverbs.engine.internal.loop;

/** An action that can be set, and set again, to run on its loop at one time. */
public final class Timer {
    public static final long NEVER = Long.MAX_VALUE;

    private final Timers timers;
    final Runnable action;
    long at = NEVER;
    long order;

    Timer(Timers timers, Runnable action) {
        this.timers = timers;
        this.action = action;
    }

    public void set(long time) {
        timers.move(this, time);
    }

    public void setNoLaterThan(long time) {
        if (time < at) {
            set(time);
        }
    }

    public boolean isSet() {
        return at != NEVER;
    }

    public void cancel() {
        set(NEVER);
    }
}
