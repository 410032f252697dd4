package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.VerbsCall;
import io.reverbs.testkit.internal.Alarm;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import java.util.ArrayList;
import java.util.List;

/** A completion channel. It also drives its core, which a card does with no help from its host. */
public final class SimulatedChannel extends Resource implements CompletionChannel {
    final SimulatedPort port;

    private final SimulatedDevice device;
    private final CompletionChannel core;
    private final List<SimulatedQueue> queues = new ArrayList<>();
    private Runnable sleeper = () -> {};

    SimulatedChannel(SimulatedDevice device, CompletionChannel core, SimulatedPort port) {
        super(device.card, "completion channel");
        this.device = device;
        this.core = core;
        this.port = port;
        port.driveWith(this::drive);
    }

    /** In place of {@link #await}, since nothing may block on virtual time. */
    public void onNextEvent(Runnable wake) {
        sleeper = wake;
    }

    @Override
    public CompletionQueue createQueue(int capacity) {
        device.admit(VerbsCall.CREATE_COMPLETION_QUEUE);
        queues.add(new SimulatedQueue(
                device, this, core.createQueue(device.capabilities().maxCompletions()), capacity));
        return queues.getLast();
    }

    @Override
    public void await(long timeoutNanos) {
        // It may return sooner, and does.
    }

    @Override
    public void wakeUp() {
        sleeper.run();
    }

    @Override
    void release() {
        core.close();
    }

    /** Lets the core do all that it can at this instant. Its wait tells the port when its next timer is due. */
    void drive() {
        if (!isClosed()) {
            queues.removeIf(Resource::isClosed);
            do {
                queues.forEach(SimulatedQueue::harvest);
                core.await(Alarm.NEVER);
            } while (!port.takeSlept());
            queues.forEach(SimulatedQueue::harvest);
        }
    }
}
