package io.reverbs.engine;

/**
 * Receives what a session's peer sends. Every call comes on the session's loop, which serves other sessions too, so a
 * handler must never block. If it throws, the failure is logged, a request is failed, and the session goes on.
 */
public interface SessionHandler {
    /** For an end that only starts operations. */
    SessionHandler NONE = new SessionHandler() {};

    /** The first call. */
    default void onOpen(LoopSession session) {}

    /** A message has no answer that could tell its sender, so by default it is logged and counted as a failure. */
    default void onMessage(LoopSession session, Message message) {
        throw new IllegalStateException("A message was dropped: this session's handler has no onMessage");
    }

    /** Answer, now or later, with {@link LoopSession#reply} or {@link LoopSession#fail}. */
    default void onRequest(LoopSession session, long requestId, Message request) {
        session.fail(requestId, "this end takes no requests");
    }

    /** There is room again, after an operation was turned away or {@link LoopSession#isWritable} said no. */
    default void onWritable(LoopSession session) {}

    /** The peer has called {@link LoopSession#finish}, and its last message has been presented. */
    default void onFinished(LoopSession session) {}

    /** The last call. Messages held back by {@link LoopSession#pause} are presented just before it. */
    default void onClosed(LoopSession session, SessionEvent.Closed closed) {}
}
