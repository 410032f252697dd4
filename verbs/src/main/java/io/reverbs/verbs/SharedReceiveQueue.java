package io.reverbs.verbs;

/** Receives that several queue pairs take from, in the order posted. It is not flushed when one of them fails. */
public interface SharedReceiveQueue extends AutoCloseable {
    /**
     * Posts the batch in order.
     *
     * @throws PostException at the first request refused; those before it are live
     */
    void post(ReceiveBatch batch);

    @Override
    void close();
}
