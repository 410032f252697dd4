package io.reverbs.engine;

/**
 * Hears, on the loop and exactly once, how an operation ended. One listener can serve any number of operations, which
 * {@code context} tells apart.
 */
public interface OperationListener {
    /**
     * Any operation but a request is done.
     *
     * @param value for an atomic, what the counter held before
     */
    default void onDone(long context, long value) {}

    /** A request is answered. */
    default void onReply(long context, Message reply) {}

    void onFailure(long context, OperationException failure);
}
