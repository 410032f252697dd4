package io.reverbs.engine.internal.loop;

/**
 * The room for send completions in a loop's completion queue. Each lane has a few entries of its own and borrows the
 * rest, so the queue cannot overrun, yet need not hold every lane's full depth.
 */
public final class SendSlots {
    /** Entries that a lane keeps back from data: one for acknowledgements and heartbeats, one for the drain marker. */
    public static final int SPARE = 2;

    private static final int OWN = 2;
    private static final int SHARED_DEPTHS = 16;

    private final int shared;
    private int free;

    public SendSlots(int sendDepth, int maxLanes) {
        shared = shared(sendDepth, maxLanes);
        free = shared;
    }

    public static int capacity(int sendDepth, int maxLanes) {
        return (OWN + SPARE) * maxLanes + shared(sendDepth, maxLanes);
    }

    /** Whether a lane that holds so many may post more data. As with {@link Blocks}, none can borrow them all. */
    public boolean canSpare(int held) {
        return held < OWN || held - OWN < free;
    }

    public boolean isScarce() {
        return 2 * free < shared;
    }

    /** A lane that held so many takes one more. */
    public void take(int held) {
        free -= held >= OWN ? 1 : 0;
    }

    /** A lane that held so many returns one. */
    public void give(int held) {
        free += held > OWN ? 1 : 0;
    }

    private static int shared(int sendDepth, int maxLanes) {
        return sendDepth * Math.min(SHARED_DEPTHS, 2 * maxLanes);
    }
}
