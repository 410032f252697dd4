package io.reverbs.engine.internal.loop;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SharedReceiveQueue;

/**
 * The packets of a loop's shared receive queue. Each goes back in the turn that it completes, whatever its session
 * makes of it, so no session can hoard them.
 *
 * <p>A queue pair that is reset may take a packet with it and report nothing. Receives are consumed in the order
 * posted, and a queue pair fills one at a time; so a packet is known to be lost once every queue pair has completed a
 * later one or been reset.
 */
public final class Receives {
    /** No packet is left to complete and so show the others lost. Only a new queue helps. */
    public static final class AllLost extends RuntimeException {
        private static final long serialVersionUID = 1;

        public AllLost() {
            super("Peers are reached, but nothing arrives: failed queue pairs seem to have taken every shared receive");
        }
    }

    private static final int SLOT_BITS = 16;
    private static final long IDLE = Long.MAX_VALUE;

    private final SharedReceiveQueue queue;
    private final MemoryRegion region;
    private final long base;
    private final int packetSize;
    private final ReceiveBatch batch;
    private final long[] serials;
    private final int[] idle;
    private int idleCount;
    private long nextSerial = 1;
    private long newestCompleted;

    /** Takes the first {@code depth} packets of {@code region}. */
    public Receives(SharedReceiveQueue queue, MemoryRegion region, int depth, int packetSize) {
        this.queue = queue;
        this.region = region;
        this.base = region.memory().address();
        this.packetSize = packetSize;
        this.batch = new ReceiveBatch(depth, 1);
        this.serials = new long[depth];
        this.idle = new int[depth];
        for (int slot = 0; slot < depth; slot++) {
            recycle(slot);
        }
    }

    /** Receives have negative ids, since a failed completion does not say what it is of. */
    public static boolean isReceive(long id) {
        return id < 0;
    }

    /** A receive's place in the order of posting. */
    public static long serial(long id) {
        return ~id >>> SLOT_BITS;
    }

    public long nextSerial() {
        return nextSerial;
    }

    public long newestCompleted() {
        return newestCompleted;
    }

    /** Returns the packet's address, good until the next {@link #post}; or 0 if it was given up for lost. */
    public long complete(long id) {
        int slot = slot(id);
        if (serials[slot] != serial(id)) {
            return 0;
        }
        newestCompleted = Math.max(newestCompleted, serials[slot]);
        recycle(slot);
        return base + (long) slot * packetSize;
    }

    /** Takes back what was posted before {@code serial} and never completed, and returns how many that is. */
    public int reclaimBefore(long serial) {
        int before = idleCount;
        for (int slot = 0; slot < serials.length; slot++) {
            if (serials[slot] < serial) {
                recycle(slot);
            }
        }
        return idleCount - before;
    }

    /** Posts every idle packet. Those that the device refuses stay idle, and the refusal is thrown. */
    public void post() {
        if (idleCount == 0) {
            return;
        }
        batch.clear();
        for (int i = 0; i < idleCount; i++) {
            int slot = idle[i];
            serials[slot] = nextSerial++;
            batch.receive(~(serials[slot] << SLOT_BITS | slot)).scatter(region, (long) slot * packetSize, packetSize);
        }
        idleCount = 0;
        try {
            queue.post(batch);
        } catch (PostException refusal) {
            for (int i = refusal.accepted(); i < batch.size(); i++) {
                recycle(slot(batch.id(i)));
            }
            throw refusal;
        }
    }

    private static int slot(long id) {
        return (int) (~id & (1 << SLOT_BITS) - 1);
    }

    private void recycle(int slot) {
        serials[slot] = IDLE;
        idle[idleCount++] = slot;
    }
}
