package io.reverbs.testkit.internal;

import io.reverbs.actors.internal.Environment;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.engine.EngineAddress;
import io.reverbs.testkit.internal.device.Card;
import io.reverbs.verbs.Provider;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One run of a node's process. Its threads are events of the scheduler, each a random while late. */
public final class Host implements Environment {
    private static final long BLOCKING_NANOS = 100_000;
    private static final long CALLBACK_NANOS = 20_000;

    public final String name;
    public final Card card;

    final World world;

    private final EngineAddress address;
    private final long incarnation;
    private final List<SimulatedLoop> loops = new ArrayList<>();
    private final List<Runnable> held = new ArrayList<>();
    private @Nullable Inbox inbox;
    private boolean frozen;
    private boolean crashed;
    private long slownessNanos;
    private long hinderedUntil = -1;

    public Host(World world, String name, Card card) {
        this.world = world;
        this.name = name;
        this.card = card;
        this.address = new EngineAddress("pekko://" + name, name);
        this.incarnation = world.random.nextLong();
        world.network.join(this);
    }

    /** Cuts the process off for good. It runs on unheard, so that it can be stopped and checked for leaks. */
    public void crash() {
        crashed = true;
        card.unplug();
        resume();
    }

    public boolean isCrashed() {
        return crashed;
    }

    public void freeze() {
        frozen = true;
    }

    public void slowDown(long nanos) {
        slownessNanos = nanos;
    }

    public void resume() {
        if (frozen || slownessNanos > 0) {
            hinderedUntil = Math.max(hinderedUntil, world.now() + slownessNanos);
        }
        frozen = false;
        slownessNanos = 0;
        held.forEach(work -> after(CALLBACK_NANOS, work));
        held.clear();
    }

    /** The last time at which its threads were frozen or slow, and so could not keep a deadline. */
    public long hinderedUntil() {
        return frozen || slownessNanos > 0 ? world.now() : hinderedUntil;
    }

    public long runningLoops() {
        return loops.stream().filter(loop -> !loop.isStopped()).count();
    }

    public void onMemberRemoved(Host member) {
        withInbox(open -> open.onMemberRemoved(member.address.system(), (int) (member.incarnation >>> Integer.SIZE)));
    }

    @Override
    public EngineAddress address() {
        return address;
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public Provider provider() {
        return card;
    }

    @Override
    public RandomGenerator random() {
        return world.random;
    }

    @Override
    public Loop newLoop(int index) {
        loops.add(new SimulatedLoop(this));
        return loops.getLast();
    }

    @Override
    public void runBlocking(Runnable work) {
        after(BLOCKING_NANOS, work);
    }

    @Override
    public void runCallback(Runnable callback) {
        after(CALLBACK_NANOS, callback);
    }

    @Override
    public void runLogging(Runnable work) {
        work.run();
    }

    @Override
    public void sendControl(EngineAddress to, byte[] message) {
        world.network.sendControl(this, to, message);
    }

    @Override
    public void open(Inbox opened) {
        inbox = opened;
    }

    @Override
    public void close() {
        inbox = null;
    }

    void deliver(byte[] message) {
        withInbox(open -> open.onControl(message));
    }

    /** Runs work of this process within {@code mostNanos}, unless the process is slow or frozen. */
    void after(long mostNanos, Runnable work) {
        world.scheduler.after(1 + world.random.nextLong(mostNanos + slownessNanos), () -> {
            if (frozen) {
                held.add(work);
            } else {
                work.run();
            }
        });
    }

    private void withInbox(Consumer<Inbox> action) {
        runCallback(() -> {
            if (inbox != null && !crashed) {
                action.accept(inbox);
            }
        });
    }
}
