package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** The tickets of one server. It settles every race between a ready, a cancel and the reaper. Safe on any thread. */
public final class Tickets {
    /** Whoever has a transfer now. Its methods suit any thread. */
    interface Holder {
        void cancel();

        /** Another holder has taken over. */
        default void relieve() {}
    }

    /** One ticket. */
    static final class Entry {
        final UUID secret;
        final Admitted transfer;
        private Holder holder;
        private boolean running;

        Entry(UUID secret, Admitted transfer, Holder holder) {
            this.secret = secret;
            this.transfer = transfer;
            this.holder = holder;
        }
    }

    private final Map<UUID, Entry> entries = new HashMap<>();

    Entry issue(Admitted transfer, Holder holder, RandomGenerator random) {
        Entry entry = new Entry(new UUID(random.nextLong(), random.nextLong()), transfer, holder);
        synchronized (this) {
            entries.put(entry.secret, entry);
        }
        var _ = transfer.recorded.thenRun(() -> remove(entry));
        return entry;
    }

    /**
     * Takes a slot for the ticket, and hands its transfer to a new holder.
     *
     * @throws TransferException if it cannot be readied
     * @throws OperationException if there is no slot; the ticket stays
     */
    synchronized <H extends Holder> H ready(UUID secret, String principal, Function<Admitted, H> newHolder) {
        Entry entry = find(secret, principal);
        if (entry.running) {
            throw new TransferException(TransferOutcome.ALREADY_READY, "the ticket's transfer is running");
        }
        entry.transfer.takeSlot();
        H holder = newHolder.apply(entry.transfer);
        entry.running = true;
        entry.holder.relieve();
        entry.holder = holder;
        return holder;
    }

    /** Completes when the transfer has ended. */
    synchronized CompletionStage<?> cancel(UUID secret, String principal) {
        Entry entry = find(secret, principal);
        withdraw(entry);
        entry.holder.cancel();
        return entry.transfer.recorded;
    }

    /** Makes sure that the ticket is never readied. Returns false if it has been. */
    synchronized boolean withdraw(Entry entry) {
        if (!entry.running) {
            remove(entry);
        }
        return !entry.running;
    }

    private synchronized void remove(Entry entry) {
        entries.remove(entry.secret);
    }

    /** Another principal is not even told that the ticket exists. */
    private Entry find(UUID secret, String principal) {
        Entry entry = entries.get(secret);
        if (entry == null || !entry.transfer.request.principal().equals(principal)) {
            throw new TransferException(
                    TransferOutcome.NO_SUCH_TICKET,
                    "the ticket has ended, is past reverbs.transfer.prepare-timeout, or is not this principal's");
        }
        return entry;
    }
}
