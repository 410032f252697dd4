package io.reverbs.verbs;

/**
 * All that one end must know of the other to connect to it.
 *
 * @param psn the 24-bit sequence number of the first packet that this end will send
 * @param readDepth reads and atomics that this end serves at a time
 * @param token what a connection must present to reach this queue pair, or 0 where the provider needs none; a secret
 */
public record QueuePairAddress(Path path, int number, int psn, int readDepth, long token) {
    /** Sequence numbers are below this, and wrap around at it. */
    public static final int PSN_RANGE = 1 << 24;

    @Override
    public String toString() {
        return "QP " + number + " at " + path.gid() + "/" + path.lid();
    }
}
