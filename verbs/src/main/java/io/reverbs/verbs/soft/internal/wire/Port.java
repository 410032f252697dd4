package io.reverbs.verbs.soft.internal.wire;

import io.reverbs.verbs.QueuePairAddress;

/** The links of one completion channel. */
public interface Port extends AutoCloseable {
    /** From now on, hands {@code endpoint} each link that is dialled to this queue pair with this token. */
    void listen(int queuePair, long token, Endpoint endpoint);

    void stopListening(int queuePair);

    /** Starts to connect, without blocking. A failure or a refusal comes later, as {@link Endpoint#onBroken}. */
    Link dial(QueuePairAddress remote, Endpoint endpoint);

    /** Tells the endpoints what has happened on their links. Never blocks. */
    void poll();

    /** Whether there is nothing to poll for. If so {@link #sleep} follows, and whatever happens must end it. */
    boolean prepareToSleep();

    /** Waits for something to poll for, and may return sooner. Called without the channel's lock. */
    void sleep(long timeoutNanos);

    /** Ends the current or the next {@link #sleep}. Any thread may call it, also after the port is closed. */
    void wakeUp();

    @Override
    void close();
}
