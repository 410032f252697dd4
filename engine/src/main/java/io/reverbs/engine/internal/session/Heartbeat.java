package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.loop.Timer;

/** A session's steady tick: its lanes show that they live, and if it has been quiet it gives back what it grew. */
final class Heartbeat {
    /** The beats of a loop's sessions fall on this many instants of an interval, so that it wakes seldom. */
    private static final int PHASES = 8;

    private final SessionMachine session;
    private final Timer timer;
    private final long interval;
    private final int allowedSilence;
    private long endAtLastBeat;

    Heartbeat(SessionMachine session) {
        this.session = session;
        this.timer = session.timer(this::beat);
        this.interval = session.settings.heartbeatInterval().toNanos();
        long timeout = session.settings.heartbeatTimeout().toNanos();
        this.allowedSilence = Math.clamp(Math.ceilDiv(timeout, interval), 1, Integer.MAX_VALUE);
    }

    void schedule() {
        long now = session.host.now();
        long phase = Math.floorMod(session.key.attempt(), PHASES) * (interval / PHASES);
        timer.set(now + interval - Math.floorMod(now - phase, interval));
    }

    void stop() {
        timer.cancel();
    }

    private void beat() {
        for (Lane lane : session.lanes) {
            lane.beat(allowedSilence);
        }
        if (endAtLastBeat == session.outbox.end()) {
            session.outbox.trim();
            session.inbox.trim();
            session.operations.trim();
        }
        endAtLastBeat = session.outbox.end();
        schedule();
        session.wake();
    }
}
