package io.reverbs.engine;

import java.time.Duration;

/**
 * A session as its loop sees it: the fastest way in, with no hand-over between threads and no allocation for a message.
 * Every method but {@link #info} throws {@link IllegalStateException} on any other thread.
 *
 * <p>A method that starts an operation returns false when the session has no room for it: nothing has happened, and
 * {@link SessionHandler#onWritable} follows. It throws {@link OperationException} if the operation could never succeed,
 * or the session is closing. Otherwise its listener is called once, later. What is started in one turn of the loop goes
 * out together.
 */
public interface LoopSession {
    /** A timeout for an operation that only its session's end may cut short. */
    Duration NO_TIMEOUT = Duration.ofNanos(Long.MAX_VALUE);

    SessionInfo info();

    /** Sends a message with no report. It arrives, once and in order, unless the session fails first. */
    boolean tell(Payload message);

    /** Sends a message, and reports when the peer's session has it. */
    boolean send(Payload message, Duration timeout, OperationListener listener, long context);

    boolean request(Payload request, Duration timeout, OperationListener listener, long context);

    /**
     * Answers a request. It returns false, and never throws, if the session has ended; and if the send queue is full,
     * in which case the request fails with {@link Cause#PEER_BUSY}.
     */
    boolean reply(long requestId, Payload reply);

    /** Fails a request with {@link Cause#REQUEST_FAILED}. The peer sees the start of {@code detail}. */
    void fail(long requestId, String detail);

    boolean read(RemoteAddress from, BufferSlice into, Duration timeout, OperationListener listener, long context);

    boolean write(BufferSlice from, RemoteAddress to, Duration timeout, OperationListener listener, long context);

    /** Atomic against other atomics through the peer's device, but not against the peer's own code. */
    boolean fetchAndAdd(RemoteAddress counter, long delta, Duration timeout, OperationListener listener, long context);

    boolean compareAndSwap(
            RemoteAddress counter,
            long expected,
            long replacement,
            Duration timeout,
            OperationListener listener,
            long context);

    /** Done when every link is, and the peer's session has the notice. */
    boolean run(Chain chain, Duration timeout, OperationListener listener, long context);

    /** The grant can be used at once. It keeps the memory, so the buffer may be released. */
    Grant grant(BufferSlice range, GrantTerms terms);

    /** Whether less than a window of bytes waits to go out. A producer that stops here keeps the queue short. */
    boolean isWritable();

    /** Whether operations can be started. */
    boolean isOpen();

    /** Whether no operation is open, no grant is live and nothing waits to be sent or presented. */
    boolean isIdle();

    /** Holds back messages and requests, so that the peer stops a window later. Until then, replies still come. */
    void pause();

    void resume();

    /** Tells the peer that no more messages or requests will come from this end. The other direction stays open. */
    void finish();

    /** Lets both ends finish what they have started, then ends the session. */
    void close();

    /** Ends the session now. */
    void abort(String detail);
}
