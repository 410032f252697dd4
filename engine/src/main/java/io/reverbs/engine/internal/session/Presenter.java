package io.reverbs.engine.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.internal.PeerText;

/** Hands each frame to whoever it is for, and keeps what the user's handler throws from going any further. */
final class Presenter {
    private final SessionMachine session;
    private final SessionApi api;
    private final Operations operations;
    private SessionHandler handler = SessionHandler.NONE;

    Presenter(SessionMachine session) {
        this.session = session;
        this.api = session.api;
        this.operations = session.operations;
    }

    void open() {
        try {
            handler = session.owner.handler();
            session.owner.onEvent(new SessionEvent.Established(session.info));
            handler.onOpen(api);
        } catch (Throwable failure) {
            handlerFailed(failure);
            session.end(CloseReason.ABORTED, "the session's handler could not be opened");
        }
    }

    /** The view is hidden afterwards. */
    void present(int type, long id, MessageView message) {
        try {
            switch (type) {
                case Wire.MESSAGE -> handler.onMessage(api, message);
                case Wire.REQUEST -> handler.onRequest(api, id, message);
                case Wire.REPLY -> {
                    Operation request = operations.findRequest(id);
                    if (request != null) {
                        operations.replied(request, message);
                    }
                }
                default -> presentSignal(type, id, message);
            }
        } catch (Throwable failure) {
            handlerFailed(failure);
            if (type == Wire.REQUEST) {
                api.fail(id, "the handler threw " + failure.getClass().getName());
            }
        } finally {
            message.hide();
        }
        session.host.add(Counter.MESSAGES_RECEIVED, type <= Wire.FAILURE ? 1 : 0);
    }

    void writable() {
        try {
            handler.onWritable(api);
        } catch (Throwable failure) {
            handlerFailed(failure);
        }
    }

    void closed(SessionEvent.Closed closed) {
        try {
            handler.onClosed(api, closed);
        } catch (Throwable failure) {
            handlerFailed(failure);
        }
    }

    void handlerFailed(Throwable failure) {
        session.host.add(Counter.HANDLER_FAILURES, 1);
        session.owner.onTrouble("A handler threw", failure);
    }

    private void presentSignal(int type, long id, MessageView message) {
        switch (type) {
            case Wire.FAILURE -> {
                Operation request = operations.findRequest(id);
                if (request != null) {
                    String detail = PeerText.clean(new String(message.toByteArray(), UTF_8));
                    operations.fail(
                            request,
                            detail.isEmpty() ? Cause.PEER_BUSY : Cause.REQUEST_FAILED,
                            detail.isEmpty() ? "the peer's reverbs.session.send-queue-size is reached" : detail);
                }
            }
            case Wire.FINISH -> handler.onFinished(api);
            case Wire.CLOSING -> session.close();
            case Wire.IDLE -> session.idleClose.onOffer();
            case Wire.BUSY -> session.idleClose.onBusy();
            default -> session.onPeerDrained();
        }
    }
}
