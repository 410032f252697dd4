package io.reverbs.streams.internal;

import io.reverbs.engine.Message;
import org.jspecify.annotations.Nullable;

/** The loop's side of a {@link ReceiveStage}: it pauses the session while the stage has a window of bytes unread. */
final class Inflow {
    /** The stage, as the loop calls it. */
    interface Reader {
        /** Adds the message to the next batch. */
        void keep(Message message);

        void handOver(long cost);

        void finish();

        void fail(Throwable cause, boolean afterWhatArrived);
    }

    final Credit credit;

    private final Pipe pipe;
    private @Nullable Reader reader;
    private @Nullable Throwable failure;
    private boolean over;
    private long batchCost;

    Inflow(Pipe pipe) {
        this.pipe = pipe;
        this.credit = new Credit(pipe.window);
    }

    void attach(Reader stage) {
        if (failure == null) {
            reader = stage;
            pipe.loop().resume();
        } else {
            stage.fail(failure, false);
        }
    }

    /** Whether the peer has finished, or the stage wants no more. */
    boolean isOver() {
        return over;
    }

    void onMessage(Message message) {
        if (reader == null) {
            return;
        }
        try {
            reader.keep(message);
        } catch (RuntimeException | OutOfMemoryError lost) {
            pipe.abort(lost); // The session would log it and carry on, leaving a hole in the stream.
            return;
        }
        if (batchCost == 0) {
            pipe.onLoop(this::handOver); // Runs when the loop has presented all that this poll brought.
        }
        long cost = Credit.costOf(message);
        batchCost += cost;
        credit.give(cost);
        if (!credit.hasRoom() && !pipe.isClosing()) {
            pipe.loop().pause();
        }
    }

    void onRead() {
        if (credit.hasRoom()) {
            pipe.loop().resume();
        }
    }

    /** With no reader yet, this is a session that has ended presenting what it held, and that is lost. */
    void finish() {
        if (reader != null) {
            handOver();
            reader.finish();
            reader = null;
            over = true;
        }
    }

    /** Drops whatever else comes. */
    void cancel() {
        reader = null;
        over = true;
        pipe.loop().resume();
        pipe.closeIfDone();
    }

    void fail(Throwable cause, boolean afterWhatArrived) {
        if (failure == null) {
            failure = cause;
        }
        if (reader != null) {
            handOver();
            reader.fail(cause, afterWhatArrived);
            reader = null;
        }
    }

    private void handOver() {
        if (reader != null && batchCost > 0) {
            reader.handOver(batchCost);
            batchCost = 0;
        }
    }
}
