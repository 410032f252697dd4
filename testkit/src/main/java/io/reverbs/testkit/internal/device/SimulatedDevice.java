package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.Habit;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.soft.internal.core.SoftDevice;
import io.reverbs.verbs.soft.internal.wire.Port;
import io.reverbs.verbs.soft.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One opening of a card, and the wire under its core. */
final class SimulatedDevice extends Resource implements Device {
    private static final long EVENT_NANOS = 200_000;

    /** Whether the card was removed while this was open. */
    boolean dead;

    private final Consumer<DeviceEvent> events;
    private final Device core;
    private final List<SimulatedPort> ports = new ArrayList<>();

    SimulatedDevice(Card card, Consumer<DeviceEvent> events) {
        super(card, "device");
        this.events = events;
        this.core = new SoftDevice(new SimulatedWire(), this::raise);
    }

    void admit(VerbsCall call) {
        card.admit(call, dead);
    }

    void raise(DeviceEvent event) {
        boolean silent = card.has(Habit.NO_EVENTS)
                || (event.kind() == DeviceEvent.Kind.LAST_RECEIVE_TAKEN && card.has(Habit.NO_LAST_RECEIVE_EVENT));
        if (!silent) {
            card.world.scheduler.after(card.world.random.nextLong(EVENT_NANOS), () -> events.accept(event));
        }
    }

    @Override
    public String provider() {
        return "simulated";
    }

    @Override
    public String name() {
        return card.name;
    }

    @Override
    public Capabilities capabilities() {
        Capabilities all = core.capabilities();
        boolean windows = !card.has(Habit.NO_WINDOWS);
        return new Capabilities(all.maxDepth(), all.maxSegments(), all.maxCompletions(), true, windows, true, false);
    }

    @Override
    public Path path() {
        admit(VerbsCall.QUERY_PORT);
        return core.path();
    }

    @Override
    public ProtectionDomain allocateDomain() {
        admit(VerbsCall.ALLOCATE_DOMAIN);
        return new SimulatedDomain(this, core.allocateDomain());
    }

    @Override
    public CompletionChannel createChannel() {
        admit(VerbsCall.CREATE_CHANNEL);
        CompletionChannel channel = core.createChannel();
        return new SimulatedChannel(this, channel, ports.removeLast());
    }

    @Override
    void release() {
        core.close();
    }

    private final class SimulatedWire implements Wire {
        @Override
        public String name() {
            return card.name;
        }

        @Override
        public Path path() {
            return card.path();
        }

        @Override
        public long nanoTime() {
            return card.world.now();
        }

        @Override
        public long random() {
            return card.world.random.nextLong();
        }

        @Override
        public Port openPort() {
            ports.add(new SimulatedPort(card));
            return ports.getLast();
        }

        @Override
        public void close() {}
    }
}
