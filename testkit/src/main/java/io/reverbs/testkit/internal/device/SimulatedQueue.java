package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.Habit;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.testkit.internal.World;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Status;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A completion queue. What the core completes reaches it in order, at once or late. */
final class SimulatedQueue extends Resource implements CompletionQueue {
    /** @param work the send request, or null for a receive */
    private record Entry(
            SimulatedQueuePair owner,
            @Nullable Work work,
            long id,
            Status status,
            int length,
            boolean hasImmediate,
            int immediate,
            int purges) {
        boolean isPurged() {
            return purges != owner.purges;
        }
    }

    private static final long LATE_FLUSH_NANOS = 1_000_000;

    final CompletionQueue core;
    final SimulatedChannel channel;
    final Map<Integer, SimulatedQueuePair> pairs = new HashMap<>();

    private final SimulatedDevice device;
    private final World world;
    private final int capacity;
    private final CompletionBatch harvested = new CompletionBatch(32);
    private final ArrayDeque<Entry> ready = new ArrayDeque<>();
    private final ArrayDeque<Entry> untilArmed = new ArrayDeque<>();
    private int onTheirWay;
    private long lastReceiveAt;
    private long lastSendAt;
    private boolean armed;

    SimulatedQueue(SimulatedDevice device, SimulatedChannel channel, CompletionQueue core, int capacity) {
        super(device.card, "completion queue");
        this.device = device;
        this.world = card.world;
        this.channel = channel;
        this.core = core;
        this.capacity = capacity;
    }

    @Override
    public int poll(CompletionBatch batch) {
        checkOpen();
        device.admit(VerbsCall.POLL);
        batch.resize(0);
        while (batch.size() < batch.capacity() && !ready.isEmpty()) {
            handOut(ready.remove(), batch);
        }
        return batch.size();
    }

    @Override
    public void arm() {
        checkOpen();
        device.admit(VerbsCall.ARM);
        ready.addAll(untilArmed);
        untilArmed.clear();
        armed = true;
    }

    @Override
    void release() {
        core.close();
    }

    /** Takes all that the core has completed. */
    void harvest() {
        while (core.poll(harvested) > 0) {
            for (int i = 0; i < harvested.size(); i++) {
                SimulatedQueuePair owner = Objects.requireNonNull(pairs.get(harvested.queuePair(i)));
                Status status = harvested.status(i);
                if (Work.isCoreId(harvested.id(i))) {
                    owner.onCoreCompletion(harvested.id(i), status);
                } else if (status != Status.FLUSHED || !owner.sharesReceives || !card.has(Habit.LOSES_RECEIVES)) {
                    addReceive(owner, i);
                }
            }
        }
    }

    /** Receives may overtake it, but it overtakes nothing. */
    void addSend(SimulatedQueuePair owner, Work work, Status status) {
        long delay = card.completionDelayNanos + card.sendDelayNanos;
        if (status == Status.FLUSHED && card.has(Habit.FLUSHES_LATE)) {
            delay += world.random.nextLong(LATE_FLUSH_NANOS);
        }
        lastSendAt = Math.max(Math.max(lastSendAt, lastReceiveAt), world.now() + delay);
        add(new Entry(owner, work, work.id, status, work.bytes(), false, 0, owner.purges), lastSendAt);
    }

    void dropPurged() {
        ready.removeIf(Entry::isPurged);
        untilArmed.removeIf(Entry::isPurged);
    }

    private void addReceive(SimulatedQueuePair owner, int index) {
        lastReceiveAt = Math.max(lastReceiveAt, world.now() + card.completionDelayNanos);
        add(
                new Entry(
                        owner,
                        null,
                        harvested.id(index),
                        harvested.status(index),
                        harvested.length(index),
                        harvested.hasImmediate(index),
                        harvested.immediate(index),
                        owner.purges),
                lastReceiveAt);
    }

    private void add(Entry entry, long time) {
        if (time == world.now() && onTheirWay == 0) {
            land(entry);
        } else {
            onTheirWay++;
            world.scheduler.at(time, () -> {
                onTheirWay--;
                land(entry);
            });
        }
    }

    private void land(Entry entry) {
        if (entry.isPurged()) {
            return;
        }
        if (ready.size() == capacity) {
            card.violation("a completion queue of " + capacity + " entries overran");
        }
        if (card.racesArming || !untilArmed.isEmpty()) {
            // The loop wakes as if for an event that it has already served, and polls in vain.
            card.racesArming = false;
            untilArmed.add(entry);
        } else {
            ready.add(entry);
        }
        if (armed) {
            armed = false;
            channel.wakeUp();
        }
    }

    private void handOut(Entry entry, CompletionBatch batch) {
        int number = entry.owner.number();
        world.mix(entry.id + entry.status.ordinal());
        world.detail(() -> card.name + ": QP " + number + " completes "
                + (entry.work == null ? "a receive of " + entry.length : entry.work) + " as " + entry.status);
        if (entry.work != null) {
            entry.owner.onPolled(entry.work);
        }
        if (entry.status == Status.SUCCESS) {
            batch.add(
                    entry.id,
                    entry.status,
                    number,
                    entry.work == null,
                    entry.length,
                    entry.hasImmediate,
                    entry.immediate);
        } else {
            int junk = card.has(Habit.JUNK_IN_ERRORS) ? world.random.nextInt() : 0;
            batch.add(entry.id, entry.status, number, (junk & 1) != 0, junk, (junk & 2) != 0, ~junk);
        }
    }

    private void checkOpen() {
        if (isClosed()) {
            throw new IllegalStateException("The completion queue is closed");
        }
    }
}
