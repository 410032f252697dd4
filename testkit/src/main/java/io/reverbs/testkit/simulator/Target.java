package io.reverbs.testkit.simulator;

import static java.time.Duration.ofMillis;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.testkit.Habit;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A grant and its memory, which the model reads directly. The granted range lies between two guards. */
final class Target {
    private static final int GUARD = 64;
    private static final byte POISON = 0x5a;
    /** How long the peer goes on trying a grant that has ended. */
    private static final Duration AFTERLIFE = ofMillis(3);

    final Run run;
    final GrantTerms terms;
    final Grant grant;
    final List<Slot> slots = new ArrayList<>();

    private final Side owner;
    private final Buffer buffer;
    private final MemorySegment memory;
    private boolean revoked;
    private boolean ended;

    private Target(Side owner, Buffer buffer, Grant grant, GrantTerms terms, int slotSize) {
        this.run = owner.run;
        this.owner = owner;
        this.buffer = buffer;
        this.grant = grant;
        this.terms = terms;
        this.memory = ((Lease) buffer).allocation().memory();
        memory.fill(POISON);
        MemorySegment granted = memory.asSlice(GUARD, buffer.size() - 2 * GUARD);
        for (int offset = 0; offset < granted.byteSize(); offset += slotSize) {
            slots.add(new Slot(this, granted, offset, slotSize));
        }
    }

    static void any(Side owner, LoopSession loop) {
        Run run = owner.run;
        GrantTerms terms = run.chance(0.85)
                ? GrantTerms.READ_WRITE.withAtomic()
                : run.pick(List.of(GrantTerms.READ, GrantTerms.WRITE, GrantTerms.ATOMIC));
        terms = run.chance(0.5) ? terms.withExclusive() : terms;
        terms = run.chance(0.2) ? terms.withExpiry(ofMillis(run.anyScale(200))) : terms;
        if (run.chance(0.005)) {
            open(owner, loop, terms, 1, Long.BYTES * run.random.nextInt(4_000, 40_000)); // Worth striping.
        } else {
            open(owner, loop, terms, 12, Long.BYTES * run.anyScale(run.chance(0.1) ? 1200 : 32));
        }
    }

    static @Nullable Target forProof(Side owner, LoopSession loop) {
        return open(owner, loop, GrantTerms.READ_WRITE.withAtomic(), 4, 64);
    }

    private static @Nullable Target open(Side owner, LoopSession loop, GrantTerms terms, int slots, int slotSize) {
        Buffer buffer = owner.lease(slots * slotSize + 2 * GUARD);
        if (buffer == null) {
            return null;
        }
        try {
            Grant grant = loop.grant(buffer.slice(GUARD, (long) slots * slotSize), terms);
            Target target = new Target(owner, buffer, grant, terms, slotSize);
            owner.targets.add(target);
            grant.ended().thenRun(target::onEnded);
            return target;
        } catch (OperationException atTheLimit) {
            buffer.release();
            return null;
        }
    }

    boolean isExclusive() {
        return terms.exclusive();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Without windows a grant is withdrawn if its registration fails. */
    boolean mayBeGone() {
        return revoked
                || ended
                || terms.expiry().isPresent()
                || !owner.isOpen()
                || owner.host().card.has(Habit.NO_WINDOWS);
    }

    void revoke() {
        revoked = true;
        grant.revoke();
    }

    /** Looks at the slots that are in use, as an owner that polls its memory would. */
    void inspect() {
        for (Slot slot : slots) {
            if (slot.taken) {
                slot.inspect();
            }
        }
    }

    @Override
    public String toString() {
        return (isExclusive() ? "exclusive" : "shared") + " grant "
                + grant.address().grant() % 1000 + " of " + owner;
    }

    private void onEnded() {
        ended = true;
        slots.forEach(Slot::seal);
        run.require(
                !owner.host().card.mayTouch(memory), () -> this + " has ended, and the device still has a key to it");
        run.require(
                isPoison(memory.asSlice(0, GUARD)) && isPoison(memory.asSlice(memory.byteSize() - GUARD)),
                () -> "memory next to " + this + " was changed");
        memory.fill(POISON);
        run.fabric.after(AFTERLIFE, () -> {
            run.require(isPoison(memory), () -> this + " was written after its end");
            owner.targets.remove(this);
            buffer.release();
        });
    }

    private static boolean isPoison(MemorySegment range) {
        byte[] poison = new byte[(int) range.byteSize()];
        Arrays.fill(poison, POISON);
        return range.mismatch(MemorySegment.ofArray(poison)) < 0;
    }
}
