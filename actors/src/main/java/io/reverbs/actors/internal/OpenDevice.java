package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.pairing.Pairings;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.config.WindowChoice;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.internal.control.Terms;
import io.reverbs.engine.internal.loop.Cleanup;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.engine.internal.session.SessionLoop;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.SharedReceiveQueue;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One opening of an engine's device, with all that was made from it. A device that fails is closed and opened anew. */
final class OpenDevice {
    final Device device;
    final ProtectionDomain domain;
    final Pairings pairings;
    final Terms terms;
    final List<Seat> seats = new ArrayList<>();

    private final EngineContext engine;
    private final ArrayDeque<Runnable> closers = new ArrayDeque<>();

    /** Blocks. Leaves nothing open if it throws. */
    OpenDevice(EngineContext engine, Consumer<DeviceEvent> events) {
        this.engine = engine;
        try {
            device = engine.environment.provider().open(events);
            closers.push(device::close);
            check(device, engine.settings);
            Capabilities used =
                    usedCapabilities(device, engine.settings.memory().windows());
            domain = device.allocateDomain();
            closers.push(domain::close);
            pairings = new Pairings(device, engine.settings);
            closers.push(pairings::close);
            terms = Terms.of(engine.settings, device.provider(), pairings.name());
            SessionLoop.Shared shared = new SessionLoop.Shared(
                    engine.settings, engine.address, engine.environment.incarnation(), used, domain, engine.pool);
            engine.loops.forEach(loop -> seats.add(seat(shared, loop)));
            closers.push(engine.pool::detach);
            engine.pool.attach(domain, used.windows());
        } catch (RuntimeException failure) {
            closeResources();
            throw failure;
        }
    }

    /** Ends every session, waits until they have let go, closes everything, then runs {@code done} on the main loop. */
    void close(CloseReason reason, String detail, Runnable done) {
        AtomicInteger occupied = new AtomicInteger(seats.size());
        for (Seat seat : seats) {
            seat.loop.execute(() -> seat.vacate(reason, detail, () -> {
                if (occupied.decrementAndGet() == 0) {
                    engine.environment.runBlocking(() -> {
                        closeResources();
                        engine.mainLoop().execute(done);
                    });
                }
            }));
        }
    }

    private Seat seat(SessionLoop.Shared shared, Loop loop) {
        ReverbsSettings settings = engine.settings;
        CompletionChannel channel = device.createChannel();
        closers.push(channel::close);
        CompletionQueue completions = channel.createQueue(SessionLoop.completionCapacity(settings));
        closers.push(completions::close);
        Arena arena = Arena.ofShared();
        boolean[] registered = {false};
        closers.push(() -> {
            if (!registered[0]) {
                arena.close();
            }
        });
        MemoryRegion packets = domain.register(arena.allocate(PacketMemory.size(settings), 4096), Access.LOCAL_WRITE);
        registered[0] = true;
        closers.push(() -> {
            packets.close();
            registered[0] = false;
        });
        SharedReceiveQueue receives =
                domain.createSharedReceiveQueue(settings.loop().receiveDepth(), 1);
        closers.push(receives::close);
        return new Seat(
                seats.size(),
                loop,
                domain,
                pairings,
                channel,
                completions,
                receives,
                new SessionLoop(shared, loop, receives, packets));
    }

    private void closeResources() {
        while (!closers.isEmpty()) {
            try {
                Cleanup.insist(closers.pop());
            } catch (RuntimeException failure) {
                engine.log.warn("A resource of the device could not be closed", failure);
            }
        }
    }

    /** What the engine is told of the device, which may be less than it can do. */
    private static Capabilities usedCapabilities(Device device, WindowChoice choice) {
        Capabilities can = device.capabilities();
        if (choice == WindowChoice.ON && !can.windows()) {
            throw new IllegalStateException(
                    device.name() + " has no type-2 memory windows; set reverbs.memory.windows = auto");
        }
        boolean windows = switch (choice) {
            case AUTO -> device.enforcesWindowBounds();
            case ON -> true;
            case OFF -> false;
        };
        return windows ? can : can.withoutWindows();
    }

    private static void check(Device device, ReverbsSettings settings) {
        Capabilities can = device.capabilities();
        if (!can.sharedReceiveQueues()) {
            throw new IllegalStateException(device.name() + " has no shared receive queues, which Reverbs needs");
        }
        requireAtMost(settings.queuePair().sendDepth(), can.maxDepth(), "queue-pair.send-depth", device);
        requireAtMost(settings.loop().receiveDepth(), can.maxDepth(), "loop.receive-depth", device);
        requireAtMost(
                SessionLoop.completionCapacity(settings), can.maxCompletions(), "admission.max-queue-pairs", device);
    }

    private static void requireAtMost(int needed, int most, String key, Device device) {
        if (needed > most) {
            throw new IllegalStateException("Lower reverbs." + key + ": it needs a queue of " + needed
                    + " entries, and " + device.name() + " allows " + most);
        }
    }
}
