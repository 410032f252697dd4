package io.reverbs.verbs;

/** A reliable-connection queue pair. Only requests flagged {@link SendBatch#SIGNALLED}, and failed ones, complete. */
public interface QueuePair extends AutoCloseable {
    /** The states of a queue pair that Reverbs can bring about. */
    enum State {
        RESET,
        INIT,
        READY_TO_RECEIVE,
        READY_TO_SEND,
        ERROR
    }

    /** What the device says of a queue pair. */
    record Attributes(
            State state,
            int remoteNumber,
            int sendPsn,
            int receivePsn,
            int mtu,
            int ackTimeout,
            int retryCount,
            int rnrRetry,
            int minRnrTimer) {}

    /** Stays the same across a reset. */
    int number();

    /** The most that a request flagged {@link SendBatch#INLINE} may carry. */
    int maxInlineBytes();

    /** Whether a post makes no system call just now, so that holding work back for a longer chain gains little. */
    default boolean postsCheaply() {
        return false;
    }

    /** RESET to INIT, on a path chosen now. Returns what the peer needs; {@code psn} will number the first packet. */
    QueuePairAddress toInit(int psn);

    /** INIT to RTR, with the smaller of the two MTUs. */
    void toReadyToReceive(QueuePairAddress remote);

    /** RTR to RTS. */
    void toReadyToSend();

    /** Any state but RESET to ERR. What is posted, now or later, completes as flushed, though maybe not at once. */
    void toError();

    /**
     * Any state to RESET. Drops posted work without completions; those already queued may or may not be removed. Some
     * devices refuse to leave ERR, and some only claim to.
     */
    void toReset();

    Attributes query();

    /**
     * Posts the batch as one chain, and leaves it unchanged.
     *
     * @throws PostException at the first request refused; those before it are live
     */
    void post(SendBatch batch);

    /**
     * Posts receives as one chain, and leaves the batch unchanged.
     *
     * @throws PostException at the first request refused; those before it are live
     */
    void post(ReceiveBatch batch);

    /** Once this returns, the device touches no memory on its behalf. */
    @Override
    void close();
}
