package io.reverbs.engine.internal.session;

import static java.util.Objects.requireNonNull;

import io.reverbs.engine.internal.loop.Blocks;
import io.reverbs.engine.internal.loop.PacketMemory;
import io.reverbs.engine.internal.loop.SendSlots;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of one lane's work requests: what is posted, and what each holds. It is the only authority on that, since
 * devices drop, purge and repeat completions. A request's id is the lane's epoch, which no other lane or generation of
 * the loop has, and its place in the ledger.
 *
 * <p>To post: {@link #open}, add the request to the loop's batch, {@link #close}; and {@link #flush} after a burst.
 */
final class SendQueue {
    private static final class Entry {
        @Nullable
        Posted owner;

        @Nullable
        Blocks blocks;

        long block;
    }

    private final SessionLoop loop;
    private final SendBatch batch;
    private final SendSlots slots;
    private final PacketMemory memory;
    private final int dataDepth;
    private final Consumer<RuntimeException> onRefusal;
    private Entry[] entries = {new Entry(), new Entry()};
    private @Nullable QueuePair queuePair;
    private long epoch;
    private int maxInline;
    private int head;
    private int tail;
    /** The end of the last request that asked for a completion. */
    private int signalled;
    /** The end of the last request that took the room kept back for control. */
    private int spareUsed;

    private int fullBlocks;
    private int smallBlocks;
    private boolean awaited;
    private boolean accepting;
    private boolean failed;
    private boolean refused;
    private boolean starved;
    private boolean marked;

    SendQueue(SessionLoop loop, Consumer<RuntimeException> onRefusal) {
        this.loop = loop;
        this.batch = loop.batch;
        this.slots = loop.slots;
        this.memory = loop.memory;
        this.dataDepth = loop.settings.queuePair().sendDepth() - SendSlots.SPARE;
        this.onRefusal = onRefusal;
    }

    void attach(QueuePair connected, long newEpoch) {
        queuePair = connected;
        epoch = newEpoch;
        maxInline = Math.min(connected.maxInlineBytes(), PacketMemory.SMALL_PACKET);
        accepting = true;
        failed = false;
        marked = false;
        refused = false;
    }

    @Nullable
    QueuePair queuePair() {
        return queuePair;
    }

    boolean isEmpty() {
        return head == tail;
    }

    int size() {
        return tail - head;
    }

    /** Takes no more requests, but for the drain marker. */
    void shut() {
        accepting = false;
    }

    boolean hasRoom() {
        boolean room = hasSlot();
        starved |= !room;
        return room && accepting;
    }

    boolean hasControlRoom() {
        return hasRoom() || (accepting && spareUsed - head <= 0);
    }

    boolean postsCheaply() {
        return queuePair != null && queuePair.postsCheaply();
    }

    boolean fitsInline(int bytes) {
        return bytes <= maxInline;
    }

    boolean hasBlock(Blocks blocks) {
        boolean spare = blocks.canSpare(blocks == memory.full ? fullBlocks : smallBlocks);
        starved |= !spare;
        return spare;
    }

    boolean holdsBlocks() {
        return fullBlocks + smallBlocks > 0;
    }

    /** Whether something had to wait for room since the last call. */
    boolean takeStarved() {
        boolean was = starved;
        starved = false;
        return was;
    }

    /** Whether some requests would never be heard of unless another follows them. */
    boolean hasUnsignalled() {
        return signalled != tail;
    }

    /** Starts a request, and returns its id. */
    long open(@Nullable Posted owner) {
        if (batch.isFull()) {
            flush();
        }
        if (!hasSlot()) {
            spareUsed = tail + 1;
        }
        if (tail - head == entries.length) {
            grow();
        }
        slots.take(tail - head);
        if (owner != null) {
            entry(tail).owner = owner;
            awaited = true;
        }
        return epoch << Integer.SIZE | Integer.toUnsignedLong(tail++);
    }

    /** A block for the open request, which keeps it until the device is done. */
    long takeBlock(Blocks blocks) {
        Entry entry = entry(tail - 1);
        entry.blocks = blocks;
        entry.block = blocks.take();
        count(blocks, 1);
        return entry.block;
    }

    void close(boolean signal) {
        if (signal || tail - signalled > dataDepth / 2) {
            signal();
        }
    }

    /** Posts the burst as one chain. Its end is signalled only if someone waits for it, or for what it holds. */
    void flush() {
        if (batch.size() == 0) {
            return;
        }
        if (awaited || !hasSlot() || slots.isScarce() || holdsScarceBlocks()) {
            signal();
        }
        try {
            // Nothing may follow a request that was refused, or a notice could arrive without its data.
            if (!refused) {
                requireNonNull(queuePair).post(batch);
            }
        } catch (VerbsException | IllegalStateException refusal) { // The second is for a closed region or window.
            accepting = false;
            refused = true;
            onRefusal.accept(refusal);
        } finally {
            batch.clear();
        }
    }

    /** Posts a request behind all others. When the queue pair, in ERR, has flushed it, it has flushed them all. */
    void postMarker() {
        if (marked && !isEmpty()) {
            return; // The drain has begun again, and there is room for only one.
        }
        marked = true;
        refused = false;
        batch.send(open(null));
        signal();
        flush();
    }

    /** Whether {@code id} is in the ledger. Late completions of earlier generations are not. */
    boolean knows(long id) {
        return queuePair != null
                && id >>> Integer.SIZE == epoch
                && Integer.compareUnsigned((int) id - head, tail - head) < 0;
    }

    /** Settles a known request and all before it: a success speaks for them, and an error leaves them in doubt. */
    void complete(long id, Status status) {
        failed |= status != Status.SUCCESS;
        int last = (int) id;
        while (last - head >= 0) {
            pop(!failed ? Status.SUCCESS : head == last && status != Status.SUCCESS ? status : Status.FLUSHED);
        }
    }

    /** The queue pair has drained or is destroyed, so whatever is left is interrupted. */
    void detach() {
        while (!isEmpty()) {
            pop(Status.FLUSHED);
        }
        queuePair = null;
        accepting = false;
        signalled = tail;
        spareUsed = tail;
    }

    private boolean hasSlot() {
        return tail - head < dataDepth && slots.canSpare(tail - head);
    }

    private boolean holdsScarceBlocks() {
        return (fullBlocks > 0
                        && (memory.full.isScarce()
                                || 4 * fullBlocks > loop.settings.loop().sendPackets()))
                || (smallBlocks > 0 && memory.small.isScarce());
    }

    private void signal() {
        batch.flag(SendBatch.SIGNALLED);
        signalled = tail;
        awaited = false;
    }

    private void pop(Status status) {
        slots.give(tail - head);
        Entry entry = entry(head++);
        if (spareUsed - head < 0) {
            spareUsed = head;
        }
        if (entry.blocks != null) {
            entry.blocks.give(entry.block);
            count(entry.blocks, -1);
            entry.blocks = null;
        }
        Posted owner = entry.owner;
        if (owner != null) {
            entry.owner = null;
            if (status == Status.SUCCESS) {
                owner.succeeded();
            } else {
                owner.interrupted(status);
            }
        }
    }

    private void count(Blocks blocks, int change) {
        if (blocks == memory.full) {
            fullBlocks += change;
        } else {
            smallBlocks += change;
        }
    }

    private Entry entry(int sequence) {
        return entries[sequence & (entries.length - 1)];
    }

    private void grow() {
        Entry[] larger = new Entry[entries.length * 2];
        for (int i = 0; i < larger.length; i++) {
            larger[(head + i) & (larger.length - 1)] = i < entries.length ? entry(head + i) : new Entry();
        }
        entries = larger;
    }
}
