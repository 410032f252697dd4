package io.reverbs.streams.internal;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.Session;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * The handler of a session that carries a stream each way. It closes the session when both directions are done, and
 * aborts it when either fails. The session's loop owns it, but for the public methods that are its own.
 */
public final class Pipe implements SessionHandler {
    final int window;
    final int maxMessageSize;
    final Outflow outflow;
    final Inflow inflow;

    private final Session session;
    private final boolean halfClose;
    private final AtomicBoolean sinkClaimed = new AtomicBoolean();
    private final AtomicBoolean sourceClaimed = new AtomicBoolean();
    private final CompletableFuture<Done> claimed = new CompletableFuture<>();
    private @Nullable LoopSession opened;
    private boolean closing;
    private volatile @Nullable Throwable failure;

    public Pipe(Session session, boolean halfClose) {
        SessionSettings settings = session.engine().settings().session();
        this.session = session;
        this.halfClose = halfClose;
        this.window = settings.window();
        this.maxMessageSize = settings.maxMessageSize();
        this.outflow = new Outflow(this);
        this.inflow = new Inflow(this);
    }

    public Session session() {
        return session;
    }

    /** Gives a {@link SendStage} its pipe. */
    public void plugSink(CompletableFuture<Pipe> socket) {
        plug(sinkClaimed, socket, "sending");
    }

    /** Gives a {@link ReceiveStage} its pipe. */
    public void plugSource(CompletableFuture<Pipe> socket) {
        plug(sourceClaimed, socket, "receiving");
    }

    /** For a consumer that can end before its {@link ReceiveStage} has started, which would leave the peer waiting. */
    public void onConsumerEnded(@Nullable Throwable cause) {
        if (cause != null) {
            onLoop(() -> abort(cause));
        } else if (sourceClaimed.compareAndSet(false, true)) {
            onLoop(inflow::cancel);
        }
    }

    /** A connection may be dropped between stages, or forgotten, and its peer would wait for ever. */
    public void expectClaim() {
        long patience = session.engine().settings().session().connectTimeout().toNanos();
        var _ = claimed.orTimeout(patience, TimeUnit.NANOSECONDS)
                .whenComplete((_, _) -> abortIfUnclaimed("no stream took it within reverbs.session.connect-timeout"));
    }

    /** On any thread: ends the session unless a stream has taken either direction. */
    void abortIfUnclaimed(String why) {
        if (!sinkClaimed.get() && !sourceClaimed.get()) {
            onLoop(() -> abort(new IllegalStateException(why)));
        }
    }

    public CompletionStage<Done> whenDone() {
        return session.whenClosed().thenCompose(_ -> {
            Throwable cause = failure;
            return cause == null ? CompletableFuture.completedStage(Done.done()) : CompletableFuture.failedStage(cause);
        });
    }

    @Override
    public void onOpen(LoopSession loop) {
        opened = loop;
        loop.pause();
    }

    @Override
    public void onMessage(LoopSession loop, Message message) {
        inflow.onMessage(message);
    }

    /** An empty request is the peer's {@link Outflow} asking whether all before it has been taken. */
    @Override
    public void onRequest(LoopSession loop, long requestId, Message request) {
        if (request.length() == 0) {
            loop.reply(requestId, Payload.EMPTY);
        } else {
            loop.fail(requestId, "this end is a stream, and takes no requests");
        }
    }

    @Override
    public void onWritable(LoopSession loop) {
        outflow.drain();
    }

    @Override
    public void onFinished(LoopSession loop) {
        inflow.finish();
        closeIfDone();
    }

    @Override
    public void onClosed(LoopSession loop, SessionEvent.Closed closed) {
        boolean graceful = closed.reason() == CloseReason.GRACEFUL;
        if (closing && graceful) {
            inflow.finish();
        }
        String detail = graceful ? "the session was closed before the stream had ended" : closed.detail();
        fail(new OperationException(Outcome.UNKNOWN, closed.reason(), detail), graceful);
    }

    /** On any thread. */
    void onLoop(Runnable action) {
        session.onLoop(_ -> action.run());
    }

    LoopSession loop() {
        return requireNonNull(opened);
    }

    boolean isClosing() {
        return closing;
    }

    /** A close has a deadline, so it must not start while a slow consumer at either end still has data to take. */
    void closeIfDone() {
        if (!closing && outflow.isDelivered() && (inflow.isOver() || !halfClose)) {
            closing = true;
            loop().resume();
            loop().close();
        }
    }

    void abort(Throwable cause) {
        if (!closing) {
            fail(cause, false);
            loop().abort("the stream failed: " + cause);
        }
    }

    private void fail(Throwable cause, boolean afterWhatArrived) {
        if (failure == null && !(outflow.isDelivered() && inflow.isOver())) {
            failure = cause;
        }
        outflow.fail(cause);
        inflow.fail(cause, afterWhatArrived);
    }

    private void plug(AtomicBoolean taken, CompletableFuture<Pipe> socket, String side) {
        if (taken.compareAndSet(false, true)) {
            claimed.complete(Done.done());
            socket.complete(this);
        } else {
            socket.completeExceptionally(
                    new IllegalStateException("The " + side + " side of a connection can be run only once"));
        }
    }
}
