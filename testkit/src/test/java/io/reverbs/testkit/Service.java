package io.reverbs.testkit;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.SessionHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.util.ByteString;

/** Answers a request with its own bytes, and keeps what it is sent. */
final class Service implements Acceptor, SessionHandler {
    static final String NAME = "service";

    final List<Session> sessions = new ArrayList<>();
    final List<ByteString> received = new ArrayList<>();
    Consumer<ByteString> onReceived = _ -> {};

    @Override
    public SessionHandler handlerFor(Session session) {
        sessions.add(session);
        return this;
    }

    @Override
    public void onMessage(LoopSession session, Message message) {
        received.add(Payloads.toByteString(message));
        onReceived.accept(received.getLast());
    }

    @Override
    public void onRequest(LoopSession session, long requestId, Message request) {
        onMessage(session, request);
        session.reply(requestId, Payloads.of(received.getLast()));
    }
}
