package io.reverbs.engine.internal.session;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Counter;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.engine.internal.loop.Receives;
import io.reverbs.engine.internal.loop.SendSlots;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.memory.MemoryPool;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.Status;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jctools.maps.NonBlockingHashMapLong;

/**
 * The sessions of one loop on one open device, and what they share. Completions come in through
 * {@link #onCompletions}; whatever they and the users have caused goes out in {@link #transmit}.
 */
public final class SessionLoop {
    /** What is the same for all the loops of an engine while its device is open. */
    public record Shared(
            ReverbsSettings settings,
            EngineAddress address,
            long incarnation,
            Capabilities capabilities,
            ProtectionDomain domain,
            MemoryPool pool) {}

    private static final long REPOST_NANOS = 10_000_000;

    final LoopHost host;
    final ReverbsSettings settings;
    final EngineAddress address;
    final long incarnation;
    final Capabilities capabilities;
    final ProtectionDomain domain;
    final MemoryPool pool;
    final PacketMemory memory;
    final SendSlots slots;
    final Pages pages;
    final SendBatch batch = new SendBatch(PacketMemory.BURST, 1);
    final MessageView view = new MessageView();

    private final Receives receives;
    private final NonBlockingHashMapLong<Lane> lanes = new NonBlockingHashMapLong<>();
    private final Set<SessionMachine> sessions = new LinkedHashSet<>();
    private final ArrayDeque<SessionMachine> awake = new ArrayDeque<>();
    private final Set<SessionMachine> starved = new LinkedHashSet<>();
    private final Deafness deafness = new Deafness();
    private final Timer reclaim;
    private final Timer repost;
    private int epoch;
    /** A lane that is gone may have taken a receive older than this with it. */
    private long suspectBefore;

    public SessionLoop(Shared shared, LoopHost host, SharedReceiveQueue receiveQueue, MemoryRegion packets) {
        this.host = host;
        this.settings = shared.settings;
        this.address = shared.address;
        this.incarnation = shared.incarnation;
        this.capabilities = shared.capabilities;
        this.domain = shared.domain;
        this.pool = shared.pool;
        this.memory = new PacketMemory(packets, settings);
        this.slots = new SendSlots(
                settings.queuePair().sendDepth(), settings.admission().maxQueuePairs());
        this.pages = new Pages(settings.session().packetSize());
        this.receives = new Receives(
                receiveQueue,
                packets,
                settings.loop().receiveDepth(),
                settings.session().packetSize());
        this.reclaim = host.timer(this::reclaim);
        this.repost = host.timer(this::postReceives);
        receives.post();
    }

    /** The entries that a loop's completion queue needs so that it can never overrun. */
    public static int completionCapacity(ReverbsSettings settings) {
        return settings.loop().receiveDepth()
                + SendSlots.capacity(
                        settings.queuePair().sendDepth(), settings.admission().maxQueuePairs());
    }

    /** Those not yet released. */
    public List<SessionMachine> sessions() {
        return List.copyOf(sessions);
    }

    public boolean isEmpty() {
        return sessions.isEmpty();
    }

    public void onCompletions(CompletionBatch completions) {
        for (int i = 0; i < completions.size(); i++) {
            long id = completions.id(i);
            Status status = completions.status(i);
            long packet = Receives.isReceive(id) ? receives.complete(id) : 0;
            Lane lane = lanes.get(completions.queuePair(i));
            if (lane == null) {
                continue;
            }
            try {
                if (!Receives.isReceive(id)) {
                    lane.onSendCompletion(id, status);
                } else if (packet != 0 && status == Status.SUCCESS) {
                    lane.newestReceive = Math.max(lane.newestReceive, Receives.serial(id));
                    lane.onPacket(packet, completions.length(i));
                } else if (packet != 0 && status != Status.FLUSHED) {
                    lane.fail(Fault.of(status));
                }
            } catch (RuntimeException | Error failure) {
                crash(lane.session, failure);
            }
        }
        wakeStarved();
        transmit(); // Replies first: nobody is waiting for the receives.
        postReceives();
        deafness.check(receives.newestCompleted());
    }

    /** Gives each session that has something to do one turn. Returns whether any had. */
    public boolean transmit() {
        int turns = awake.size();
        for (int i = 0; i < turns; i++) {
            SessionMachine session = awake.remove();
            try {
                session.turn();
            } catch (RuntimeException | Error failure) {
                crash(session, failure);
            }
        }
        return turns > 0;
    }

    /** The device says that a queue pair has failed. The event may be late, so a heartbeat finds out if it is true. */
    public void onQueuePairError(int number) {
        Lane lane = lanes.get(number);
        if (lane != null) {
            lane.session.heartbeat(lane);
        }
    }

    public void close() {
        reclaim.cancel();
        repost.cancel();
    }

    void add(SessionMachine session) {
        sessions.add(session);
    }

    void remove(SessionMachine session) {
        sessions.remove(session);
        starved.remove(session);
    }

    void wake(SessionMachine session) {
        awake.add(session);
    }

    void wakeWhenRoomReturns(SessionMachine session) {
        starved.add(session);
    }

    /** Routes a queue pair's completions to its lane, and returns the epoch for its work requests. */
    long attach(Lane lane, QueuePair queuePair) {
        lanes.put(queuePair.number(), lane);
        lane.newestReceive = receives.newestCompleted();
        deafness.onAttached(lane, receives.newestCompleted());
        if (suspectBefore > lane.newestReceive) {
            scheduleReclaim();
        }
        epoch = (epoch + 1) & Integer.MAX_VALUE;
        return epoch;
    }

    void detach(Lane lane) {
        QueuePair queuePair = lane.queue.queuePair();
        if (queuePair != null) {
            lanes.remove(queuePair.number(), lane);
            wakeStarved();
            deafness.onDetached(lane);
            suspectBefore = receives.nextSerial();
            scheduleReclaim();
        }
    }

    /** Requests that the session left in the batch would go out on the next session's queue pair. */
    private void crash(SessionMachine session, Throwable failure) {
        batch.clear();
        session.crash(failure);
    }

    private void wakeStarved() {
        if (!starved.isEmpty()) {
            starved.forEach(SessionMachine::wake);
            starved.clear();
        }
    }

    private void postReceives() {
        try {
            receives.post();
        } catch (PostException refusal) {
            repost.setNoLaterThan(host.after(REPOST_NANOS));
        }
    }

    private void scheduleReclaim() {
        reclaim.setNoLaterThan(host.after(settings.session().heartbeatInterval().toNanos()));
    }

    private void reclaim() {
        long passed = receives.newestCompleted();
        for (Lane lane : lanes.values()) {
            passed = Math.min(passed, lane.newestReceive);
        }
        host.add(Counter.RECEIVES_RECLAIMED, receives.reclaimBefore(passed));
        postReceives();
        if (passed < suspectBefore && !lanes.isEmpty()) {
            scheduleReclaim();
        }
    }
}
