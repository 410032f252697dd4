package io.reverbs.engine.internal.transfer;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The data phase of a transfer at its server. It holds a ready slot, and its session's loop owns it. */
final class ServedRun implements Tickets.Holder, Pump.Listener, Mover.Listener {
    private final ServedSession served;
    private final TransferHost host;
    private final long call;
    private final long requestId;
    private final Admitted transfer;
    private final Pump pump;
    private final Staging staging;
    private final Watchdog watchdog;
    /** Null for an object that goes inline. */
    private @Nullable Mover mover;

    private byte[] result = new byte[0];
    private long bytes;
    private int crc32c;
    private boolean lastMoved;
    private boolean ending;
    private @Nullable TransferException failure;

    ServedRun(ServedSession served, long call, long requestId, Admitted transfer) {
        this.served = served;
        this.host = served.host;
        this.call = call;
        this.requestId = requestId;
        this.transfer = transfer;
        this.pump = requireNonNull(transfer.pump);
        this.staging = new Staging(host, transfer::unreserve);
        this.watchdog = new Watchdog(host, served.session, this::onStalled, () -> interrupt(Failures.closing()));
    }

    void start(Layout layout, RemoteAddress theirs) {
        if (!layout.isWithin(transfer.layout)) {
            end(Failures.violation("a ring is larger than its ticket allows"));
            return;
        }
        transfer.layout = layout;
        Mover moving = new Mover(served.session, transfer, theirs, host.executeTimeout(), this);
        mover = moving;
        watchdog.start();
        staging.lease(
                transfer.layout,
                ring -> {
                    startPump(Chunks.of(ring, layout, transfer.length));
                    moving.start(ring);
                },
                this::end);
    }

    /** @param object that of a PUT */
    void startInline(Frame.@Nullable Inline object) {
        watchdog.start();
        result = object == null ? new byte[(int) transfer.length] : object.bytes();
        startPump(Chunks.inline(result));
        if (object != null && pump instanceof Drainer drainer) {
            drainer.offer(object.piece());
        }
    }

    /**
     * The client has a chunk to give, or with no piece, room to take one.
     *
     * @return whether the request will be answered
     */
    boolean onAsked(long asking, @Nullable Piece piece) {
        if (ending) {
            return false;
        }
        if (mover == null || (piece == null) != (pump instanceof Filler) || !mover.ask(asking)) {
            interrupt(Failures.violation("a chunk was asked for out of turn"));
            return false;
        }
        if (piece == null) {
            watchdog.feed(); // Once the last chunk has moved, nothing else shows that the client's sink is at work.
        } else {
            mover.offer(piece);
        }
        return true;
    }

    /** The client has committed a GET. */
    void onConfirmed() {
        if (pump instanceof Filler && lastMoved) {
            end(null);
        } else {
            interrupt(Failures.violation("a transfer was confirmed before its end"));
        }
    }

    /** Ends the transfer, unless its commit has begun. */
    void interrupt(TransferException why) {
        if (pump.halt()) {
            end(why);
        }
    }

    @Override
    public void cancel() {
        host.loop().execute(() -> interrupt(Failures.cancelled()));
    }

    @Override
    public void onChunk(Piece piece) {
        watchdog.feed();
        if (pump instanceof Drainer) {
            count(piece);
            if (mover != null) {
                mover.free();
            }
        } else if (mover != null) {
            mover.offer(piece);
        } else {
            count(piece);
            end(null);
        }
    }

    @Override
    public void onMoved(long asking, Piece piece) {
        watchdog.feed();
        lastMoved = piece.last();
        switch (pump) {
            case Drainer drainer -> {
                served.answer(asking, Frame.TAKEN);
                drainer.offer(piece);
            }
            case Filler filler -> {
                served.answer(asking, new Frame.Filled(piece));
                count(piece);
                requireNonNull(mover).free();
                filler.free();
            }
        }
    }

    @Override
    public void onCommitted(byte[] committed) {
        result = committed;
        end(null);
    }

    @Override
    public void onPumpFailed(Throwable cause) {
        end(Failures.ofStore(cause));
    }

    @Override
    public void onMoveFailed(TransferException cause) {
        interrupt(cause);
    }

    /** Only now may the client be told: it revokes its grant, which under an access would cost a rebuild. */
    @Override
    public void onQuiet() {
        TransferException why = Objects.requireNonNullElseGet(failure, Failures::cancelled);
        transfer.giveSlot();
        staging.release(transfer.errands);
        pump.stop(host, transfer.request.transfer(), why, served.session.isOpen(), this::conclude);
    }

    private void startPump(Chunks chunks) {
        pump.start(new Pump.Course(host.loop(), transfer.layout, chunks, transfer.length, this));
    }

    private void count(Piece piece) {
        bytes += piece.length();
        crc32c = piece.crc32c();
    }

    private void onStalled() {
        end(pump.halt() ? host.stalled() : Failures.inDoubt(host.stalled()));
    }

    private void end(@Nullable TransferException why) {
        if (ending) {
            return;
        }
        ending = true;
        failure = why;
        watchdog.stop();
        pump.halt();
        if (mover == null || mover.halt()) {
            onQuiet();
        }
    }

    private void conclude() {
        served.runs.remove(call, this);
        Frame last = failure == null
                ? new Frame.Completed(transfer.request.transfer(), crc32c, result)
                : new Frame.Failed(failure);
        boolean answered = served.answer(requestId, last);
        if (mover != null) {
            mover.unanswered().forEach(asking -> served.answer(asking, Frame.IGNORED));
        } else if (!answered && failure == null && pump instanceof Filler) {
            failure = new TransferException(TransferOutcome.SESSION_FAILED, "the session did not take the object");
        }
        transfer.record(host, bytes, failure);
    }
}
