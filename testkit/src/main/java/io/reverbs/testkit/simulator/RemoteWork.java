package io.reverbs.testkit.simulator;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A read, a write, an atomic or a chain on a {@link Target}, and the check of its report against the memory. */
final class RemoteWork extends Attempt {
    private static final int LONGEST_CHAIN = 3;

    /** @param change null for a read */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Step(Slot slot, Chain.Link link, byte[] before, Slot.@Nullable Change change) {}

    private final Target target;
    private final List<Step> steps = new ArrayList<>();
    private boolean allowed;
    private boolean returnsValue;

    private RemoteWork(Side side, Target target, String what, Duration timeout) {
        super(side, what, timeout);
        this.target = target;
        this.allowed = !target.hasEnded();
    }

    static void startAny(Side side, LoopSession loop, Target target) {
        Duration timeout = side.run.anyTimeout();
        if (side.run.chance(0.3)) {
            startChain(side, loop, target, timeout, () -> {}, _ -> {});
        } else {
            RemoteWork work = new RemoteWork(side, target, "access", timeout);
            work.start(() -> work.addStep() && work.startAlone(loop, timeout));
        }
    }

    static void startChain(
            Side side,
            LoopSession loop,
            Target target,
            Duration timeout,
            Runnable done,
            Consumer<OperationException> failed) {
        RemoteWork work = new RemoteWork(side, target, "chain", timeout);
        work.whenDone = done;
        work.whenFailed = failed;
        work.start(() -> {
            for (int links = side.run.anyScale(LONGEST_CHAIN); links > 0 && work.addStep(); links--) {}
            return !work.steps.isEmpty() && loop.run(work.chain(), timeout, work, 0);
        });
    }

    @Override
    void checkDone(long value) {
        run.require(allowed, () -> entry + " was done, though " + target + " did not allow it");
        for (Step step : steps) {
            if (step.change != null) {
                run.require(step.change.hasLanded(), () -> entry + " was done, and never reached " + step.slot);
            } else if (step.link instanceof Chain.Read(var _, var local)) {
                byte[] read = new byte[step.slot.size];
                local.copyTo(0, read, 0, read.length);
                run.require(
                        Arrays.equals(read, step.before), () -> entry + " read what " + step.slot + " did not hold");
            }
            step.slot.taken = false;
        }
        run.require(
                !returnsValue || value == firstWord(steps.getFirst().before),
                () -> entry + " did not return what " + steps.getFirst().slot + " held: an atomic ran twice");
    }

    @Override
    void checkFailed(OperationException failure) {
        run.require(
                failure.cause() != Cause.NO_SUCH_GRANT || target.mayBeGone(), () -> entry + " lost the live " + target);
        run.require(
                failure.cause() != Cause.OUT_OF_BOUNDS && (failure.cause() != Cause.ACCESS_DENIED || !allowed),
                () -> entry + " was within " + target + ", and failed: " + failure.getMessage());
        boolean gap = false;
        for (Step step : steps) {
            if (step.change != null && failure.outcome() == Outcome.NOT_EXECUTED) {
                step.change.ruleOut();
            } else if (step.change != null) {
                run.require(!gap || !step.change.hasLanded(), () -> entry + " took effect out of order");
                gap |= !step.change.hasLanded();
            }
            step.slot.taken = step.change != null && failure.outcome() == Outcome.UNKNOWN;
        }
    }

    private boolean addStep() {
        Slot slot = run.pick(target.slots);
        int kind = run.random.nextInt(5);
        Buffer local = slot.taken || kind == 0 ? null : side.lease(slot.size);
        if (slot.taken || (local == null && kind != 0)) {
            return false;
        }
        slot.taken = true;
        RemoteAddress remote = target.grant.address().plus(slot.offset);
        byte[] before = slot.content();
        if (local == null) {
            long delta = run.random.nextLong() | 1;
            byte[] after = before.clone();
            ByteBuffer.wrap(after).putLong(Long.reverseBytes(firstWord(before) + delta));
            steps.add(new Step(slot, new Chain.Add(remote, delta), before, slot.expect(after)));
            allowed &= target.terms.atomic();
        } else if (kind < 3) {
            buffers.add(local);
            byte[] after = Patterns.of(run.random.nextLong(), slot.size);
            local.put(0, after, 0, after.length);
            steps.add(new Step(slot, new Chain.Write(local.all(), remote), before, slot.expect(after)));
            allowed &= target.terms.write();
        } else {
            buffers.add(local);
            steps.add(new Step(slot, new Chain.Read(remote, local.all()), before, null));
            allowed &= target.terms.read();
        }
        run.world.detail(
                () -> entry + " has a " + steps.getLast().link.getClass().getSimpleName() + " on " + slot);
        return true;
    }

    private boolean startAlone(LoopSession loop, Duration timeout) {
        long old = firstWord(steps.getFirst().before);
        return switch (steps.getFirst().link) {
            case Chain.Read(var remote, var local) -> loop.read(remote, local, timeout, this, 0);
            case Chain.Write(var local, var remote) -> loop.write(local, remote, timeout, this, 0);
            case Chain.Add(var remote, long delta) -> {
                returnsValue = true;
                yield run.chance(0.5)
                        ? loop.fetchAndAdd(remote, delta, timeout, this, 0)
                        : loop.compareAndSwap(remote, old, old + delta, timeout, this, 0);
            }
        };
    }

    private Chain chain() {
        Chain chain = new Chain(steps.stream().map(Step::link).toList(), Optional.empty());
        if (run.chance(0.2)) {
            return chain;
        }
        Messages.Sent notice = side.messages.next();
        notice.entry = entry;
        notice.onDelivery = this::onNotice;
        return chain.thenNotify(Payload.of(notice.bytes()));
    }

    /** The owner has been told that the chain is over, so it reuses the memory. */
    private void onNotice() {
        for (Step step : steps) {
            boolean landed = step.change == null || step.change.hasLanded();
            run.require(landed, () -> "the notice of " + entry + " came without its data for " + step.slot);
            if (entry.outcome() == null) {
                step.slot.scribble();
            }
        }
    }

    private static long firstWord(byte[] bytes) {
        return Long.reverseBytes(ByteBuffer.wrap(bytes).getLong());
    }
}
