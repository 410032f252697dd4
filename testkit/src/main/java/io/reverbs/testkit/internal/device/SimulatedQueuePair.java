package io.reverbs.testkit.internal.device;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.engine.ErrorClass;
import io.reverbs.testkit.Habit;
import io.reverbs.testkit.TestDevice;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.testkit.internal.Alarm;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** A queue pair: the core's, with a card's habits, its retry timer and the faults that strike its requests. */
final class SimulatedQueuePair extends Resource implements QueuePair {
    private static final int PSN_MASK = 0xff_ffff;
    private static final int ENDLESS_RETRIES = 7;

    final boolean sharesReceives;
    /** How often its completions have been removed from their queue. */
    int purges;

    private final SimulatedDevice device;
    private final QueuePair core;
    private final SimulatedQueue completions;
    private final QueuePairSettings settings;
    private final SendBatch forwarded;
    private final Alarm retryTimer;
    /** Posted and not ended. */
    private final ArrayDeque<Work> running = new ArrayDeque<>();
    /** Posted, with no completion at or after them polled. */
    private final ArrayDeque<Work> unproven = new ArrayDeque<>();

    private final Map<Integer, SimulatedDomain.Window> windows = new HashMap<>();
    private long posted;
    private long progressAt;
    private int firstPsn;
    private int psnsUsed;
    private boolean failed;
    /** Whether requests now stop short of the core, behind one that is to fail. */
    private boolean blocked;
    /** Whether acknowledgements are being lost. */
    private boolean deaf;

    SimulatedQueuePair(SimulatedDevice device, QueuePair core, SimulatedQueue completions, QueuePairSpec spec) {
        super(device.card, "queue pair");
        this.device = device;
        this.core = core;
        this.completions = completions;
        this.settings = spec.settings();
        this.sharesReceives = spec.sharedReceives() != null;
        this.forwarded = new SendBatch(1, spec.maxSegments());
        this.retryTimer = new Alarm(card.world.scheduler, this::onRetryTimer);
        completions.pairs.put(core.number(), this);
    }

    @Override
    public int number() {
        return core.number();
    }

    @Override
    public int maxInlineBytes() {
        return card.has(Habit.NO_INLINE_DATA) ? 0 : core.maxInlineBytes();
    }

    @Override
    public boolean postsCheaply() {
        return card.has(Habit.POSTS_CHEAPLY);
    }

    @Override
    public QueuePairAddress toInit(int psn) {
        device.admit(VerbsCall.TO_INIT);
        QueuePairAddress address = core.toInit(psn);
        if (psnsUsed > 0 && ((psn - firstPsn) & PSN_MASK) <= psnsUsed) {
            card.violation("QP " + number() + " reuses PSN " + psn + ", so the peer would execute a delayed packet");
        }
        firstPsn = psn;
        psnsUsed = 0;
        completions.channel.port.bind(number(), address.path(), () -> progressAt = card.world.now());
        return address;
    }

    @Override
    public void toReadyToReceive(QueuePairAddress remote) {
        move(VerbsCall.TO_READY_TO_RECEIVE, () -> core.toReadyToReceive(remote));
    }

    @Override
    public void toReadyToSend() {
        move(VerbsCall.TO_READY_TO_SEND, core::toReadyToSend);
    }

    @Override
    public void toError() {
        move(VerbsCall.TO_ERROR, core::toError);
        fail(Status.FLUSHED);
    }

    @Override
    public void toReset() {
        device.admit(VerbsCall.TO_RESET);
        boolean inError = core.query().state() == State.ERROR;
        if (inError && card.has(Habit.REFUSES_RESET)) {
            throw new VerbsException("Moving a queue pair to RESET", VerbsException.EINVAL, "it cannot leave ERR");
        }
        if (!inError || !card.has(Habit.IGNORES_RESET)) {
            discard(core::toReset);
        }
    }

    @Override
    public Attributes query() {
        device.admit(VerbsCall.QUERY_QUEUE_PAIR);
        return attributes();
    }

    @Override
    public void post(SendBatch batch) {
        device.admit(VerbsCall.POST_SEND);
        State state = core.query().state();
        if (state != State.READY_TO_SEND && state != State.ERROR) {
            throw refuse(VerbsException.EINVAL, "a send was posted in " + state, 0);
        }
        for (int i = 0; i < batch.size(); i++) {
            accept(batch, i);
        }
    }

    @Override
    public void post(ReceiveBatch batch) {
        move(VerbsCall.POST_RECEIVE, () -> core.post(batch));
    }

    @Override
    boolean reaches(MemorySegment memory) {
        for (Work work : unproven) {
            if (work.reaches(memory)) {
                return true;
            }
        }
        return false;
    }

    @Override
    void release() {
        if (windows.values().stream().anyMatch(window -> !window.isClosed())) {
            throw new VerbsException("Closing a queue pair", VerbsException.EBUSY, "a window is bound to it");
        }
        discard(core::close);
        completions.pairs.remove(number());
    }

    Attributes attributes() {
        return core.query();
    }

    /** The card is gone. */
    void halt() {
        if (core.query().state() != State.RESET) {
            core.toError();
        }
    }

    void onPolled(Work work) {
        while (!unproven.isEmpty() && unproven.getFirst().serial <= work.serial) {
            unproven.remove();
        }
    }

    void onCoreCompletion(long coreId, Status status) {
        Work work = running.peek();
        if (deaf && status != Status.SUCCESS) {
            fail(Status.RETRY_EXCEEDED);
        } else if (work == null || work.coreId() != coreId || deaf) {
            return;
        } else if (status != Status.SUCCESS) {
            fail(status);
        } else if (work.doom == null) {
            succeed(running.remove());
        } else if (work.doom.status == null) {
            card.note("QP " + number() + " loses the acknowledgement of " + work);
            deaf = true;
        } else {
            fail(work.doom.status);
        }
    }

    private void accept(SendBatch batch, int index) {
        if ((card.has(Habit.FREES_SLOTS_ON_POLL) ? unproven : running).size() == settings.sendDepth()) {
            throw refuse(VerbsException.ENOMEM, "the send queue overflowed", index);
        }
        Work work = new Work(batch, index, posted++);
        if (work.isInline() && work.bytes() > maxInlineBytes()) {
            throw refuse(VerbsException.EINVAL, "too much data was posted inline", index);
        }
        card.world.detail(() -> card.name + ": QP " + number() + " posts " + work);
        unproven.add(work);
        if (failed) {
            if (!card.has(Habit.SWALLOWS_DRAIN_MARKER)) {
                complete(work, Status.FLUSHED);
            }
            return;
        }
        if (running.isEmpty()) {
            progressAt = card.world.now();
            retryTimer.within(retryBudgetNanos());
        }
        running.add(work);
        if (!blocked) {
            start(work, batch, index);
        }
    }

    private void start(Work work, SendBatch batch, int index) {
        Card.Doom doom = card.doomOf(work.opcode);
        work.doom = doom;
        if (doom != null && doom.status != null) {
            card.note("QP " + number() + " will fail " + work + " as " + doom.status + ", " + doom.moment);
            blocked = doom.moment == TestDevice.Moment.BEFORE_EFFECT
                    || ErrorClass.of(doom.status) == ErrorClass.PEER_REJECTED;
            if (doom.moment == TestDevice.Moment.BEFORE_EFFECT) {
                failIfDoomed();
                return;
            }
        }
        forwarded.clear();
        work.copy(batch, index, forwarded);
        try {
            core.post(forwarded);
        } catch (PostException refusal) {
            running.removeLast();
            unproven.removeLast();
            throw refuse(refusal.errno(), String.valueOf(refusal.getMessage()), index);
        }
        if (work.opcode == Opcode.BIND_WINDOW && batch.window(index) instanceof SimulatedDomain.Window window) {
            window.address = batch.remoteAddress(index);
            window.length = batch.boundLength(index);
            windows.put(work.key, window);
        }
        psnsUsed++;
        completions.channel.port.nudge();
    }

    private void succeed(Work work) {
        SimulatedDomain.Window unbound = work.opcode == Opcode.INVALIDATE ? windows.remove(work.key) : null;
        if (unbound != null) {
            unbound.length = 0;
        }
        progressAt = card.world.now();
        if (work.signalled) {
            complete(work, Status.SUCCESS);
        }
        failIfDoomed();
    }

    private void failIfDoomed() {
        Card.Doom doom = running.isEmpty() ? null : running.getFirst().doom;
        if (doom != null && doom.status != null && doom.moment == TestDevice.Moment.BEFORE_EFFECT) {
            // In an event of its own, so that the receives that the core has completed come before the flushes.
            Work work = running.getFirst();
            Status status = doom.status;
            card.world.scheduler.after(0, () -> failIfOldest(work, status));
        }
    }

    private void onRetryTimer() {
        if (!running.isEmpty()) {
            long left = retryBudgetNanos() - (card.world.now() - progressAt);
            if (left > 0) {
                retryTimer.within(left);
            } else {
                failIfOldest(running.getFirst(), Status.RETRY_EXCEEDED);
            }
        }
    }

    private void failIfOldest(Work work, Status status) {
        completions.harvest();
        if (work.equals(running.peek())) {
            fail(status);
        }
    }

    /** Moves to ERR. The oldest request gets {@code status}, and the rest are flushed. */
    private void fail(Status status) {
        if (!failed) {
            failed = true;
            core.toError();
            completions.channel.port.nudge();
            for (Status next = status; !running.isEmpty(); next = Status.FLUSHED) {
                complete(running.remove(), next);
            }
        }
    }

    private void complete(Work work, Status status) {
        if (status == Status.FLUSHED && card.flushesToLose > 0) {
            card.flushesToLose--;
            card.note("QP " + number() + " loses the flush of " + work);
        } else {
            completions.addSend(this, work, status);
        }
    }

    private void move(VerbsCall call, Runnable action) {
        device.admit(call);
        action.run();
        completions.channel.drive();
    }

    private void discard(Runnable resetOrClose) {
        completions.harvest();
        resetOrClose.run();
        running.clear();
        unproven.clear();
        failed = false;
        blocked = false;
        deaf = false;
        if (card.has(Habit.PURGES_COMPLETIONS)) {
            purges++;
            completions.dropPurged();
        }
    }

    private long retryBudgetNanos() {
        return settings.ackTimeout() == 0 || settings.retryCount() == ENDLESS_RETRIES
                ? Alarm.NEVER
                : (4096L << settings.ackTimeout()) * (settings.retryCount() + 1);
    }

    /** Whatever posted such a request has a bug, however well it takes the refusal. */
    private PostException refuse(int errno, String what, int accepted) {
        card.violation("QP " + number() + ": " + what);
        return new PostException("Posting a send", errno, what, accepted);
    }
}
