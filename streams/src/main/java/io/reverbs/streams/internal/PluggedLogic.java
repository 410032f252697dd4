package io.reverbs.streams.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.stream.AbruptStageTerminationException;
import org.apache.pekko.stream.Shape;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.jspecify.annotations.Nullable;

/**
 * A stage that is given its {@link Pipe} after it has been materialized. That lets the two stages of a flow share one
 * connection without a substream, which would cost a hand-over for each element.
 */
abstract class PluggedLogic extends GraphStageLogic {
    final CompletableFuture<Pipe> socket = new CompletableFuture<>();

    private @Nullable Pipe pipe;
    private @Nullable Throwable failure;

    PluggedLogic(Shape shape) {
        super(shape);
    }

    abstract void onPlugged(Pipe plugged);

    @Override
    public final void preStart() {
        AsyncCallback<Throwable> refused = createAsyncCallback(this::stopWith);
        AsyncCallback<Pipe> plugged = createAsyncCallback(given -> {
            pipe = given;
            onPlugged(given);
        });
        var _ = socket.whenComplete((given, cause) -> {
            if (cause == null) {
                plugged.invoke(given);
            } else {
                refused.invoke(cause);
            }
        });
    }

    final boolean isPlugged() {
        return pipe != null;
    }

    final Pipe pipe() {
        return requireNonNull(pipe);
    }

    final void stopWith(Throwable cause) {
        failure = cause;
        failStage(cause);
    }

    /** Why a stage that did not end well has stopped. */
    final Throwable failure() {
        return failure == null ? new AbruptStageTerminationException(this) : failure;
    }

    /** Runs the stage's last word on the loop, even if the connection is yet to be made. */
    final void leavePipe(Consumer<Pipe> lastWord) {
        var _ = socket.thenAccept(given -> given.onLoop(() -> lastWord.accept(given)));
    }
}
