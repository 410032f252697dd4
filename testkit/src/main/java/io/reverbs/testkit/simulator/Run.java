package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.reverbs.actors.Engine;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.internal.Alarm;
import io.reverbs.testkit.internal.Host;
import io.reverbs.testkit.internal.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One seed, from the start of its engines to the last check. It stops at the first violation. */
final class Run {
    private static final long STEP_NANOS = 2_000_000;
    private static final Duration SETTLE_EVERY = ofMillis(5);
    private static final Duration MOST_CALM = ofSeconds(30);
    /** Far more than any healthy run needs: something is spinning. */
    private static final long MOST_EVENTS = 20_000_000;

    final World world;
    final RandomGenerator random;
    final Fabric fabric;
    final Ledger ledger;
    final List<TestNode> nodes = new ArrayList<>();
    /** Whether the faults spare all nodes but the last, and all routes but that node's. */
    final boolean hasOneVictim;

    private long calmSince = Alarm.NEVER;
    private long rebuilds;

    Run(Fabric fabric) {
        this.world = World.of(fabric);
        this.random = world.random;
        this.fabric = fabric;
        this.ledger = new Ledger(world);
        this.hasOneVictim = chance(0.2);
    }

    private List<Activity> activities() {
        List<Activity> all = new ArrayList<>();
        all.add(new Conversation(this, "first"));
        all.add(new Conversation(this, "second"));
        all.add(new Echoes(this));
        all.add(new Endpoints(this));
        all.add(new Shipments(this));
        return all;
    }

    Tally play() {
        try {
            Machines.start(this);
            nodes.forEach(node -> node.onStart(engine -> engine.watch(this::onEvent)));
            List<Activity> activities = activities();
            storm(activities);
            calm(activities);
            if (isSound()) {
                fabric.close();
                activities.forEach(Activity::check);
                ledger.checkAllEnded();
                require(world.scheduler.intruder() == null, () -> world.scheduler.intruder() + " took part in the run");
            }
        } catch (RuntimeException | AssertionError failure) {
            if (isSound()) {
                world.violation(LogTap.describe(failure));
            }
        }
        return new Tally(1, ledger.operations(), rebuilds, ledger.unknown(), isSound() ? 0 : 1, world.hash());
    }

    boolean chance(double probability) {
        return world.chance(probability);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    TestNode otherThan(TestNode node) {
        return pick(nodes.stream().filter(other -> !other.equals(node)).toList());
    }

    /** From 1 to {@code most}, with each order of magnitude as likely as the next. */
    int anyScale(int most) {
        return 1
                + random.nextInt(
                        Math.max(1, most >> random.nextInt(Integer.SIZE - Integer.numberOfLeadingZeros(most))));
    }

    /** Some are so short that they pass while the operation is on the wire. */
    Duration anyTimeout() {
        return chance(0.2) ? Duration.ofNanos(1000L * anyScale(20_000)) : ofMillis(500);
    }

    /** The process that runs the node's engine now. */
    Host host(TestNode node) {
        return world.network.host(node.name());
    }

    /** How long ago the faults ended; negative while they last. */
    long calmNanos() {
        return calmSince == Alarm.NEVER ? -1 : world.now() - calmSince;
    }

    void require(boolean promise, Supplier<String> otherwise) {
        if (!promise) {
            world.violation(otherwise.get());
        }
    }

    /** A buffer that nothing can still reach; or null, and the pool is asked to grow. */
    @Nullable
    Buffer lease(Engine engine, Host host, int size) {
        if (size > engine.settings().memory().maxSize()) {
            return null;
        }
        Buffer buffer = engine.tryLease(size).orElse(null);
        if (buffer != null) {
            require(
                    !host.card.mayTouch(buffer),
                    () -> host.name + " leased out memory that its device can still reach");
        } else if (engine.stats().waitingLeases() == 0) {
            engine.lease(size).thenAccept(Buffer::release);
        }
        return buffer;
    }

    private void storm(List<Activity> activities) {
        Faults faults = new Faults(this);
        activities.forEach(this::keepStepping);
        keepStepping(faults);
        runFor(ofMillis(random.nextInt(100, 400)));
        world.note("the faults end");
        calmSince = world.now();
        faults.settle();
    }

    private void calm(List<Activity> activities) {
        List<Activity> busy = new ArrayList<>(activities);
        while (isSound() && !busy.isEmpty()) {
            busy.removeIf(Activity::settle);
            runFor(SETTLE_EVERY);
            require(calmNanos() < MOST_CALM.toNanos(), () -> "no progress after the faults ended: " + busy);
        }
    }

    private void keepStepping(Activity activity) {
        world.scheduler.after(random.nextLong(STEP_NANOS), () -> {
            if (calmNanos() < 0) {
                activity.step();
                keepStepping(activity);
            }
        });
    }

    private void runFor(Duration time) {
        long until = world.now() + time.toNanos();
        while (isSound() && world.scheduler.step(until)) {
            if (world.scheduler.eventCount() > MOST_EVENTS) {
                world.violation("the engines never rest");
            }
        }
    }

    private boolean isSound() {
        return world.violations().isEmpty();
    }

    private void onEvent(SessionEvent event) {
        world.mix(event.session().id().hashCode());
        if (event instanceof SessionEvent.Rebuilt && event.session().outgoing()) {
            rebuilds++;
        } else if (event instanceof SessionEvent.Closed(var _, var reason, var detail)) {
            // The fault that kills an actor is the only honest way to an internal error.
            boolean bug = reason == CloseReason.PROTOCOL_VIOLATION
                    || (reason == CloseReason.INTERNAL_ERROR && !detail.endsWith(" stopped"));
            require(!bug, () -> "a session ended as " + reason + ": " + detail);
        }
    }
}
