package io.reverbs.actors.internal;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.Cause;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One operation, from its caller's thread to a session's loop, and from there to the dispatcher that ends its stage. */
public class Call<T> extends Submission implements Runnable, OperationListener {
    /** Starts the operation on a loop, and returns false if the session has no room. */
    interface Start {
        boolean on(LoopSession session, Duration timeout);
    }

    final CompletableFuture<T> stage = new CompletableFuture<>();

    private final LongFunction<T> fromValue;
    private Duration timeout;
    private @Nullable Start start;
    private @Nullable SessionHandle session;
    private @Nullable T result;
    private @Nullable RuntimeException failure;

    Call(Duration timeout, LongFunction<T> fromValue) {
        this.timeout = timeout;
        this.fromValue = fromValue;
    }

    public static OperationException full(SessionSettings settings) {
        return OperationException.refused(
                Cause.LIMIT_REACHED,
                "the session is at reverbs.session.max-operations = " + settings.maxOperations()
                        + " or reverbs.session.send-queue-size = " + settings.sendQueueSize());
    }

    public final Duration timeout() {
        return timeout;
    }

    /** Leaves a call that has waited only the rest of its time. */
    public final void shorten(Duration left) {
        timeout = left;
    }

    /** On the session's loop. */
    public final void begin(SessionHandle carrier) {
        Start starting = requireNonNull(start);
        start = null;
        session = carrier;
        try {
            if (!starting.on(carrier.session, timeout)) {
                fail(full(carrier.settings));
            }
        } catch (RuntimeException refusal) {
            fail(refusal);
        } finally {
            release();
        }
    }

    /** Ends a call that will never begin. */
    public final void abandon(Loop via, OperationException cause) {
        release();
        failure = cause;
        via.callBack(this);
    }

    @Override
    public final void run() {
        if (failure == null) {
            stage.complete(result);
        } else {
            stage.completeExceptionally(failure);
        }
    }

    @Override
    public final void onDone(long context, long value) {
        succeed(fromValue.apply(value));
    }

    @Override
    public final void onFailure(long context, OperationException cause) {
        fail(cause);
    }

    final void prepare(Start prepared) {
        start = prepared;
    }

    final SessionHandle session() {
        return requireNonNull(session);
    }

    final void succeed(T value) {
        result = value;
        session().loop.callBack(this);
    }

    void fail(RuntimeException cause) {
        failure = cause;
        session().loop.callBack(this);
    }
}
