package io.reverbs.engine.internal.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.engine.OperationException;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A transfer before its data phase: admits it, opens its object, and reaps its ticket. Its session's loop owns it. */
final class Preparation implements Tickets.Holder {
    private final ServedSession served;
    private final TransferHost host;
    private final Frame.Prepare prepare;
    private final long requestId;
    private final Admitted transfer;
    private final Timer reaper;
    private Tickets.@Nullable Entry ticket;
    private boolean opened;
    private volatile @Nullable TransferException failure;

    Preparation(ServedSession served, long requestId, Frame.Prepare prepare, Admitted transfer) {
        this.served = served;
        this.host = served.host;
        this.prepare = prepare;
        this.requestId = requestId;
        this.transfer = transfer;
        this.reaper = host.loop().timer(() -> end(ticket == null ? host.stalled() : expired()));
    }

    /** What is known to be needed is reserved first, so that a refusal costs the store nothing. */
    void start(ObjectStore store) {
        Frame.Inline object = prepare.object();
        if (object != null && (object.bytes().length != transfer.length || !host.isInline(transfer.length))) {
            end(Failures.violation("an inline object has the wrong length"));
        } else if (isPut() ? reserveRing() : reserve(0)) {
            reaper.set(host.loop().after(host.executeTimeout().toNanos()));
            transfer.errands.run(() -> open(store), host.loop(), this::onOpened, this::onOpenFailed);
        }
    }

    @Override
    public void cancel() {
        host.loop().execute(() -> end(Failures.cancelled()));
    }

    @Override
    public void relieve() {
        host.loop().execute(this::leave);
    }

    boolean isFor(UUID secret) {
        return ticket != null && ticket.secret.equals(secret);
    }

    boolean isAtOnce() {
        return transfer.atOnce;
    }

    void end(TransferException why) {
        if (failure != null || (ticket != null && !served.tickets.withdraw(ticket))) {
            return;
        }
        failure = why;
        leave();
        transfer.unreserve();
        Runnable conclude = () -> {
            transfer.record(host, 0, why);
            if (ticket == null) {
                served.answer(requestId, new Frame.Failed(why));
            }
        };
        if (opened) {
            discard(why, conclude);
        } else {
            conclude.run();
        }
    }

    /** In an errand. Yields the length of the transfer. */
    private CompletionStage<Long> open(ObjectStore store) {
        Errands errands = transfer.errands;
        if (failure != null) {
            return failedFuture(failure);
        }
        if (isPut()) {
            return store.openForWrite(transfer.request).thenApply(sink -> {
                transfer.pump = new Drainer(errands, requireNonNull(sink));
                return transfer.request.length();
            });
        }
        return errands.then(store.openForRead(transfer.request), source -> {
            Filler filler = new Filler(errands, requireNonNull(source));
            transfer.pump = filler;
            return completedFuture(filler.measure());
        });
    }

    private void onOpened(long length) {
        if (!wasAwaited()) {
            return;
        }
        transfer.length = length;
        if (!isPut() && !reserveRing()) {
            return;
        }
        if (isInline()) {
            runInline();
            return;
        }
        ticket = served.tickets.issue(transfer, this, host.loop().random());
        reaper.set(host.loop().after(prepareTimeout().toNanos()));
        Layout layout = transfer.layout;
        ObjectRequest request = transfer.request;
        Ticket issued = new Ticket(
                request.transfer(), ticket.secret, request.direction(), length, layout.chunkSize(), layout.chunks());
        if (!served.answer(requestId, new Frame.Prepared(issued))) {
            end(Failures.ofEngine(Failures.noRoom()));
        }
    }

    private void onOpenFailed(Throwable cause) {
        if (wasAwaited()) {
            end(Failures.ofStore(cause));
        }
    }

    /** The store has answered. What it opens for a transfer that has ended meanwhile is let go at once. */
    private boolean wasAwaited() {
        opened = true;
        TransferException why = failure;
        if (why != null) {
            discard(why, () -> {});
        }
        return why == null;
    }

    private void discard(TransferException why, Runnable then) {
        Pump pump = transfer.pump;
        if (pump == null) {
            then.run();
        } else {
            pump.stop(host, transfer.request.transfer(), why, served.session.isOpen(), then);
        }
    }

    private boolean isInline() {
        return isPut()
                ? prepare.object() != null
                : transfer.atOnce && host.isInline(transfer.length) && transfer.length <= transfer.layout.chunkSize();
    }

    private boolean isPut() {
        return transfer.request.direction() == Direction.PUT;
    }

    private boolean reserveRing() {
        transfer.layout = prepare.object() == null
                ? host.affordable(transfer.layout.fitting(transfer.length))
                : Layout.whole(transfer.length);
        return reserve(transfer.layout.bytes());
    }

    private void runInline() {
        try {
            transfer.takeSlot();
        } catch (OperationException refusal) {
            end(Failures.ofEngine(refusal));
            return;
        }
        leave();
        served.newRun(prepare.call(), requestId, transfer).startInline(prepare.object());
    }

    private boolean reserve(long bytes) {
        try {
            transfer.reserve(bytes);
            return true;
        } catch (OperationException refusal) {
            end(Failures.ofEngine(refusal));
            return false;
        }
    }

    private void leave() {
        reaper.cancel();
        served.preparations.remove(prepare.call(), this);
    }

    private Duration prepareTimeout() {
        return host.settings().transfer().prepareTimeout();
    }

    private TransferException expired() {
        return new TransferException(
                TransferOutcome.EXPIRED,
                "not ready within reverbs.transfer.prepare-timeout = "
                        + prepareTimeout().toMillis() + " ms");
    }
}
