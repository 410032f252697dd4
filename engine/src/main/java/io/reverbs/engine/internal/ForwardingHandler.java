package io.reverbs.engine.internal;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;

/** Stands before a user's handler, and passes on every call that a subclass does not take for itself. */
public abstract class ForwardingHandler implements SessionHandler {
    private final SessionHandler next;

    protected ForwardingHandler(SessionHandler next) {
        this.next = next;
    }

    @Override
    public void onOpen(LoopSession session) {
        next.onOpen(session);
    }

    @Override
    public void onMessage(LoopSession session, Message message) {
        next.onMessage(session, message);
    }

    @Override
    public void onRequest(LoopSession session, long requestId, Message request) {
        next.onRequest(session, requestId, request);
    }

    @Override
    public void onWritable(LoopSession session) {
        next.onWritable(session);
    }

    @Override
    public void onFinished(LoopSession session) {
        next.onFinished(session);
    }

    @Override
    public void onClosed(LoopSession session, SessionEvent.Closed closed) {
        next.onClosed(session, closed);
    }
}
