package io.reverbs.testkit.simulator;

import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.testkit.internal.Host;
import io.reverbs.testkit.internal.World;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Holds every operation of a run to the first promise: it ends once, by its deadline, with a typed cause. */
final class Ledger {
    /** For the hops between threads on the way to the loop and back. */
    private static final long GRACE_NANOS = 5_000_000;

    /** One operation. */
    final class Entry {
        private final String what;
        private final long number = ++operations;
        private final Host host;
        private final long deadline;
        private long lateStartNanos;
        private @Nullable Outcome outcome;

        private Entry(String what, Host host, Duration timeout) {
            this.what = what;
            this.host = host;
            this.deadline = world.now() + timeout.toNanos();
        }

        /** Its time starts when a loop takes it, which a frozen process puts off. */
        Entry offLoop() {
            lateStartNanos = deadline - world.now();
            return this;
        }

        /** Null while it is open. */
        @Nullable
        Outcome outcome() {
            return outcome;
        }

        /** @param failure null if it is done */
        void end(@Nullable Throwable failure) {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            world.detail(() -> this + " ends as " + (cause == null ? "DONE" : cause.getMessage()));
            if (outcome != null) {
                world.violation(this + " ended twice");
            } else if (world.now() > Math.max(deadline, host.hinderedUntil() + lateStartNanos) + GRACE_NANOS) {
                world.violation(this + " ended " + Duration.ofNanos(world.now() - deadline) + " after its deadline");
            } else if (cause != null && !(cause instanceof OperationException)) {
                world.violation(this + " failed with no typed cause: " + LogTap.describe(cause));
            }
            outcome = cause instanceof OperationException typed ? typed.outcome() : Outcome.DONE;
            unknown += outcome == Outcome.UNKNOWN ? 1 : 0;
            world.mix(number << 2 | outcome.ordinal());
            open.remove(this);
        }

        /** The session turned it away, so it does not count. */
        void withdraw() {
            outcome = Outcome.NOT_EXECUTED;
            withdrawn++;
            open.remove(this);
        }

        @Override
        public String toString() {
            return host.name + ": " + what + " " + number;
        }
    }

    private final World world;
    private final Set<Entry> open = new LinkedHashSet<>();
    private long operations;
    private long withdrawn;
    private long unknown;

    Ledger(World world) {
        this.world = world;
    }

    /** @param host the process that must keep the deadline, unless it is frozen or slow */
    Entry begin(String what, Host host, Duration timeout) {
        Entry entry = new Entry(what, host, timeout);
        world.detail(() -> entry + " begins");
        open.add(entry);
        return entry;
    }

    /** Counts an operation that never reports. */
    void countUnreported() {
        operations++;
    }

    void checkAllEnded() {
        open.stream().findFirst().ifPresent(entry -> world.violation(entry + " never ended"));
    }

    long operations() {
        return operations - withdrawn;
    }

    long unknown() {
        return unknown;
    }
}
