package io.reverbs.testkit.internal.device;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.testkit.Habit;
import io.reverbs.testkit.TestDevice;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.testkit.internal.World;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One node's hardware for one run of its process: its habits, its port, the faults in store and all that is open. */
public final class Card implements Provider, TestDevice {
    /** What is in store for one send request. With no status, its acknowledgement is lost. */
    static final class Doom {
        final @Nullable Status status;
        final Moment moment;
        private final List<Opcode> kinds;
        private int countdown;

        Doom(int nth, @Nullable Status status, Moment moment, Opcode[] kinds) {
            this.countdown = nth;
            this.status = status;
            this.moment = moment;
            this.kinds = List.of(kinds);
        }
    }

    private record Refusals(int times, int errno) {}

    private static final int MTU = 4096;
    private static final String INJECTED = "a simulated fault";

    final World world;
    final String name;
    final Set<Resource> open = new LinkedHashSet<>();
    long completionDelayNanos;
    long sendDelayNanos;
    int flushesToLose;
    boolean racesArming;

    private final Gid gid;
    private final Set<Habit> habits;
    private final List<Doom> dooms = new ArrayList<>();
    private final Map<VerbsCall, Refusals> refusals = new EnumMap<>(VerbsCall.class);
    private int gidSlot = 1;
    private boolean gidPresent = true;
    private boolean portActive = true;
    private boolean removed;
    private boolean unplugged;

    public Card(World world, String name, int number, Set<Habit> habits) {
        this.world = world;
        this.name = name;
        this.gid = new Gid(0xfd00L << 48, number);
        this.habits = habits;
    }

    /** Whether a test made the call fail, and not the caller's own mistake. */
    public static boolean isInjected(Throwable failure) {
        return String.valueOf(failure.getMessage()).contains(INJECTED);
    }

    public Gid gid() {
        return gid;
    }

    public boolean has(Habit habit) {
        return habits.contains(habit);
    }

    public void unplug() {
        unplugged = true;
    }

    public List<String> openResources() {
        return open.stream().map(Resource::kind).toList();
    }

    /** Whether a request, a window or a region leaves any of the memory within reach. */
    public boolean mayTouch(MemorySegment memory) {
        for (Resource resource : open) {
            if (resource.reaches(memory)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Device open(Consumer<DeviceEvent> events) {
        admit(VerbsCall.OPEN_DEVICE, removed);
        return new SimulatedDevice(this, events);
    }

    @Override
    public void failRequest(int nth, Status status, Moment moment, Opcode... kinds) {
        if (nth < 1 || status == Status.SUCCESS) {
            throw new IllegalArgumentException("Requests count from 1, and fail with a status other than SUCCESS");
        }
        dooms.add(new Doom(nth, status, moment, kinds));
    }

    @Override
    public void loseAcknowledgement(Opcode... kinds) {
        dooms.add(new Doom(1, null, Moment.AFTER_EFFECT, kinds));
    }

    @Override
    public void delayCompletions(Duration delay) {
        note("completions are delayed by " + delay);
        completionDelayNanos = delay.toNanos();
    }

    @Override
    public void delaySendCompletions(Duration delay) {
        note("send completions are delayed by " + delay);
        sendDelayNanos = delay.toNanos();
    }

    @Override
    public void loseFlush() {
        flushesToLose++;
    }

    @Override
    public void completeJustBeforeArming() {
        racesArming = true;
    }

    @Override
    public void failCall(VerbsCall call, int times, int errno) {
        refusals.put(call, new Refusals(times, errno));
    }

    @Override
    public void portDown() {
        portActive = false;
        raise(DeviceEvent.Kind.PORT_DOWN);
    }

    @Override
    public void portUp() {
        portActive = true;
        raise(DeviceEvent.Kind.PORT_ACTIVE);
        world.network.onChanged();
    }

    @Override
    public void moveGid(Duration absence) {
        int slot = ++gidSlot;
        gidPresent = false;
        raise(DeviceEvent.Kind.ADDRESS_CHANGED);
        world.scheduler.after(absence.toNanos(), () -> {
            if (slot == gidSlot) {
                restoreGid();
            }
        });
    }

    @Override
    public void raise(DeviceEvent.Kind kind) {
        note("device event " + kind);
        all(SimulatedDevice.class).forEach(device -> device.raise(new DeviceEvent(kind, 0)));
    }

    @Override
    public void remove() {
        removed = true;
        all(SimulatedDevice.class).forEach(device -> device.dead = true);
        all(SimulatedQueuePair.class).forEach(SimulatedQueuePair::halt);
        raise(DeviceEvent.Kind.DEVICE_FATAL);
    }

    @Override
    public void heal() {
        dooms.clear();
        refusals.clear();
        completionDelayNanos = 0;
        sendDelayNanos = 0;
        flushesToLose = 0;
        racesArming = false;
        removed = false;
        restoreGid();
        if (!portActive) {
            portUp();
        }
    }

    @Override
    public boolean mayTouch(Buffer buffer) {
        return mayTouch(((Lease) buffer).allocation().memory());
    }

    @Override
    public Map<Integer, QueuePair.Attributes> queuePairs() {
        Map<Integer, QueuePair.Attributes> found = new LinkedHashMap<>();
        all(SimulatedQueuePair.class).forEach(pair -> found.put(pair.number(), pair.attributes()));
        return found;
    }

    /** The GID's slot stands in the path's LID. */
    Path path() {
        if (!portActive || !gidPresent) {
            throw new VerbsException(
                    "Choosing a path", VerbsException.ENETDOWN, portActive ? "no usable GID" : "the port is down");
        }
        return new Path(gid, gidSlot, MTU);
    }

    boolean carries(Path path) {
        return portActive && gidPresent && !unplugged && path.lid() == gidSlot;
    }

    /** Throws if the call is to fail. */
    void admit(VerbsCall call, boolean dead) {
        if (dead && call != VerbsCall.CLOSE) {
            throw refusal(call, VerbsException.EIO, INJECTED + ": the device has been removed");
        }
        Refusals left = refusals.get(call);
        if (left != null && left.times > 0) {
            refusals.put(call, new Refusals(left.times - 1, left.errno));
            note(call + " fails with errno " + left.errno);
            throw refusal(call, left.errno, INJECTED);
        }
    }

    @Nullable
    Doom doomOf(Opcode opcode) {
        Doom struck = null;
        for (Doom doom : dooms) {
            if ((doom.kinds.isEmpty() || doom.kinds.contains(opcode)) && --doom.countdown <= 0 && struck == null) {
                struck = doom;
            }
        }
        dooms.remove(struck);
        return struck;
    }

    <T> List<T> all(Class<T> kind) {
        return open.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    void note(String event) {
        world.note(name + ": " + event);
    }

    void violation(String what) {
        world.violation(name + ": " + what);
    }

    private void restoreGid() {
        if (!gidPresent) {
            gidPresent = true;
            raise(DeviceEvent.Kind.ADDRESS_CHANGED);
        }
    }

    private static VerbsException refusal(VerbsCall call, int errno, String detail) {
        return call == VerbsCall.POST_SEND || call == VerbsCall.POST_RECEIVE
                ? new PostException(call.name(), errno, detail, 0)
                : new VerbsException(call.name(), errno, detail);
    }
}
