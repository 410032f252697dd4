package io.reverbs.testkit.simulator;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A piece of granted memory, and what it must hold. One access at a time uses it, so the memory itself tells what that
 * access did. Its owner scribbles over a write that it may take as finished, which shows up a second application.
 */
final class Slot {
    /** What a write or an atomic is to make of the slot. */
    final class Change {
        private final byte[] intended;
        private boolean landed;

        private Change(byte[] intended) {
            this.intended = intended;
        }

        boolean hasLanded() {
            inspect();
            return landed;
        }

        /** It is said not to have run, so from now on any trace of it is a violation. */
        void ruleOut() {
            target.run.require(!hasLanded(), () -> Slot.this + " was changed by what was reported as not executed");
            change = null;
            inspect();
        }
    }

    final int offset;
    final int size;
    /** Whether an access is using it, or may still be. */
    boolean taken;

    private final Target target;
    private final MemorySegment memory;
    private byte[] expected = {};
    private @Nullable Change change;
    private boolean sealed;

    Slot(Target target, MemorySegment granted, int offset, int size) {
        this.target = target;
        this.memory = granted.asSlice(offset, size);
        this.offset = offset;
        this.size = size;
        scribble();
    }

    /** What the owner last knew it to hold while it was granted. */
    byte[] content() {
        return expected;
    }

    Change expect(byte[] intended) {
        change = new Change(intended);
        return change;
    }

    /** Compares the memory with the model. A change may have landed wholly, in part or not at all. */
    void inspect() {
        if (sealed || holds(expected)) {
            return;
        }
        if (change != null && holds(change.intended)) {
            change.landed = true;
            expected = change.intended;
            change = null;
            if (!target.isExclusive()) {
                scribble();
            }
        } else if (change == null || !isPartly(change.intended)) {
            target.run.world.violation(this + " holds what no access should have left: one ran twice, or unasked");
        }
    }

    /** The owner moves on. */
    void scribble() {
        if (!sealed) {
            expected = Patterns.of(target.run.random.nextLong(), size);
            memory.copyFrom(MemorySegment.ofArray(expected));
        }
    }

    /** The grant has ended, so what has not landed by now never may. */
    void seal() {
        inspect();
        sealed = true;
    }

    @Override
    public String toString() {
        return "the slot at " + offset + " of " + target;
    }

    private boolean holds(byte[] bytes) {
        return memory.mismatch(MemorySegment.ofArray(bytes)) < 0;
    }

    /** A packet lands whole, so a word is either old or new. */
    private boolean isPartly(byte[] intended) {
        byte[] found = memory.toArray(ValueLayout.JAVA_BYTE);
        for (int at = 0, end = Long.BYTES; at < size; at = end, end += Long.BYTES) {
            if (!Arrays.equals(found, at, end, expected, at, end)
                    && !Arrays.equals(found, at, end, intended, at, end)) {
                return false;
            }
        }
        return true;
    }
}
