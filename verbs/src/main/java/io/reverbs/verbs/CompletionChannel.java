package io.reverbs.verbs;

/**
 * Where one thread sleeps until one of the channel's queues has something for it.
 *
 * <p>The soft provider has no thread of its own. The queue pairs of a channel move, also to serve a peer's reads and
 * writes, while a thread polls one of the channel's queues or waits here.
 */
public interface CompletionChannel extends AutoCloseable {
    CompletionQueue createQueue(int capacity);

    /**
     * Sleeps until an armed queue gets a completion, {@link #wakeUp} is called or the time is up; it may return sooner.
     * Takes and acknowledges the events that woke it.
     */
    void await(long timeoutNanos);

    /**
     * Counts the peers' reads, writes and atomics that this channel's thread has had to serve, which no completion
     * shows. It stays 0 where the device serves them.
     */
    default long served() {
        return 0;
    }

    /** Ends the current or the next {@link #await}. Any thread may call it, also after the channel is closed. */
    void wakeUp();

    @Override
    void close();
}
