package io.reverbs.testkit.internal;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.testkit.internal.device.SimulatedChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A loop whose turns are events. Like a thread, it sleeps until a task, a timer or an armed queue wakes it. */
final class SimulatedLoop extends Loop {
    private static final long TURN_NANOS = 2_000;

    private final Host host;
    private final Alarm alarm;
    private final Runnable wake = this::wake;
    private final AtomicBoolean awake = new AtomicBoolean();
    private @Nullable Thread owner;

    private boolean stopped;

    SimulatedLoop(Host host) {
        super(host, 0);
        this.host = host;
        this.alarm = new Alarm(host.world.scheduler, wake);
    }

    boolean isStopped() {
        return stopped;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean isCurrentThread() {
        return Thread.currentThread() == owner;
    }

    @Override
    public void stop() {
        execute(() -> stopped = true);
    }

    @Override
    protected long clock() {
        return host.world.now();
    }

    @Override
    protected void wake() {
        if (awake.compareAndSet(false, true)) {
            host.after(TURN_NANOS, this::run);
        }
    }

    private void run() {
        owner = Thread.currentThread();
        onAwake();
        boolean worked = stopped ? runStragglers() : turn() || !mayNowSleep();
        owner = null;
        awake.set(false);
        if (worked || hasTasks()) {
            wake();
        } else if (!stopped) {
            if (channel() instanceof SimulatedChannel channel) {
                channel.onNextEvent(wake);
            }
            if (nextTimer() != Alarm.NEVER) {
                alarm.within(nextTimer() - clock());
            }
        }
    }

    private boolean runStragglers() {
        boolean worked = runTasks();
        handOverCallbacks();
        return worked;
    }
}
