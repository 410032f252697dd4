package io.reverbs.streams.internal;

import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Payload;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The loop's side of a {@link SendStage}: it feeds the session while that has room. At the end it asks the peer, with
 * an empty request, to confirm that it has taken everything; an acknowledgement would say only that the peer's session
 * holds it.
 */
final class Outflow implements OperationListener {
    /** What the stage hears. */
    sealed interface Report {}

    record HasRoom() implements Report {}

    record Delivered() implements Report {}

    record Failed(Throwable cause) implements Report {}

    private enum State {
        SENDING,
        /** The stage has handed over its last batch. */
        EMPTYING,
        CONFIRMING,
        DELIVERED,
        FAILED
    }

    final Credit credit;

    private final Pipe pipe;
    private final ArrayDeque<Payload> queue = new ArrayDeque<>();
    private Consumer<Report> stage = _ -> {};
    private State state = State.SENDING;
    private @Nullable Throwable failure;

    Outflow(Pipe pipe) {
        this.pipe = pipe;
        this.credit = new Credit(pipe.window);
    }

    static void release(Payload message) {
        if (message instanceof BufferSlice slice) {
            slice.buffer().release();
        }
    }

    void attach(Consumer<Report> reports) {
        stage = reports;
        if (failure != null) {
            stage.accept(new Failed(failure));
        }
    }

    /** Takes over the leases in {@code batch}. */
    void offer(List<Payload> batch) {
        if (state == State.FAILED) {
            batch.forEach(Outflow::release);
        } else {
            queue.addAll(batch);
            drain();
        }
    }

    void finish() {
        if (state == State.SENDING) {
            state = State.EMPTYING;
            drain();
        }
    }

    boolean isDelivered() {
        return state == State.DELIVERED;
    }

    void drain() {
        LoopSession loop = pipe.loop();
        try {
            long taken = 0;
            while (!queue.isEmpty() && loop.isWritable() && send(loop, queue.getFirst())) {
                Payload sent = queue.remove();
                taken += sent instanceof BufferSlice ? 0 : Credit.costOf(sent);
                release(sent);
            }
            repay(taken);
            if (state == State.EMPTYING
                    && queue.isEmpty()
                    && loop.request(Payload.EMPTY, LoopSession.NO_TIMEOUT, this, 0)) {
                state = State.CONFIRMING;
                loop.finish();
            }
        } catch (RuntimeException refusal) {
            if (loop.isOpen()) {
                pipe.abort(refusal);
            } else {
                fail(refusal); // What the peer sent before it closed is still to be read.
            }
        }
    }

    void fail(Throwable cause) {
        if (state != State.DELIVERED && state != State.FAILED) {
            state = State.FAILED;
            failure = cause;
            queue.forEach(Outflow::release);
            queue.clear();
            stage.accept(new Failed(cause));
        }
    }

    @Override
    public void onDone(long cost, long value) {
        repay(cost);
    }

    @Override
    public void onReply(long context, Message reply) {
        confirm();
    }

    /** A handler that turns the request down has seen what came before it all the same. */
    @Override
    public void onFailure(long context, OperationException cause) {
        switch (cause.cause()) {
            case REQUEST_FAILED, PEER_BUSY -> confirm();
            case SESSION_CLOSED -> fail(cause);
            default -> pipe.abort(cause);
        }
    }

    /** A buffer takes no room in the session's queue, so it counts until the peer has read it. */
    private boolean send(LoopSession loop, Payload message) {
        return message instanceof BufferSlice
                ? loop.send(message, LoopSession.NO_TIMEOUT, this, Credit.costOf(message))
                : loop.tell(message);
    }

    private void repay(long cost) {
        if (credit.take(cost)) {
            stage.accept(new HasRoom());
        }
    }

    private void confirm() {
        if (state == State.CONFIRMING) {
            state = State.DELIVERED;
            stage.accept(new Delivered());
            pipe.closeIfDone();
        }
    }
}
