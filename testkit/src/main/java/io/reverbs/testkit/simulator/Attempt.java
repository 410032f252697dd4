package io.reverbs.testkit.simulator;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** An operation on a loop: it keeps the ledger, owns the operation's buffers, and tells its model how it ended. */
abstract class Attempt implements OperationListener {
    final Side side;
    final Run run;
    final Ledger.Entry entry;
    final List<Buffer> buffers = new ArrayList<>(0);
    Runnable whenDone = () -> {};
    Consumer<OperationException> whenFailed = _ -> {};

    Attempt(Side side, String what, Duration timeout) {
        this.side = side;
        this.run = side.run;
        this.entry = run.ledger.begin(what, side.host(), timeout);
    }

    /** @param value what an atomic found */
    abstract void checkDone(long value);

    abstract void checkFailed(OperationException failure);

    /** @param call returns false if the session has no room */
    final void start(BooleanSupplier call) {
        try {
            if (!call.getAsBoolean()) {
                refuse(OperationException.refused(Cause.LIMIT_REACHED, "no room"));
            }
        } catch (OperationException refusal) {
            refuse(refusal);
        }
    }

    final void releaseBuffers() {
        buffers.forEach(Buffer::release);
    }

    @Override
    public final void onDone(long context, long value) {
        entry.end(null);
        checkDone(value);
        releaseBuffers();
        whenDone.run();
    }

    @Override
    public final void onFailure(long context, OperationException failure) {
        entry.end(failure);
        fail(failure);
    }

    private void refuse(OperationException refusal) {
        run.require(refusal.outcome() == Outcome.NOT_EXECUTED, () -> entry + " was refused as " + refusal.outcome());
        entry.withdraw();
        fail(refusal);
    }

    private void fail(OperationException failure) {
        checkFailed(failure);
        releaseBuffers();
        // The next user of the pool comes at once, to see whether the failure has freed anything too soon.
        for (Buffer released : buffers) {
            Buffer next = side.lease((int) released.size());
            if (next != null) {
                next.release();
            }
        }
        whenFailed.accept(failure);
    }
}
