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

    record Taken(long cost) implements Report {}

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

    private final Pipe pipe;
    private final Credit credit;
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
            while (!queue.isEmpty() && loop.isWritable() && send(loop, queue.getFirst())) {
                release(queue.remove());
            }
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
        long cost = Credit.costOf(message);
        if (message instanceof BufferSlice) {
            return loop.send(message, LoopSession.NO_TIMEOUT, this, cost);
        }
        boolean told = loop.tell(message);
        repay(told ? cost : 0);
        return told;
    }

    private void repay(long cost) {
        long due = credit.owe(cost);
        if (due > 0) {
            stage.accept(new Taken(due));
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
