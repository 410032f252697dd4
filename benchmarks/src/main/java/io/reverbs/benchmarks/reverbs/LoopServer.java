package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** The server side, with its handlers on the loop. */
final class LoopServer implements Acceptor {
    private final Trial trial;
    private final Payload requests;
    private final Scratch scratch;
    private final Consumer<Throwable> failure;
    /** One for each session that needs one, leased now so that no handler waits for it. */
    private final Queue<Buffer> regions = new ArrayDeque<>();

    LoopServer(Engine engine, Trial trial, Consumer<Throwable> failure) {
        this.trial = trial;
        this.requests = new Payload(trial.size());
        this.scratch = new Scratch(requests);
        this.failure = failure;
        if (Workloads.ONE_SIDED.contains(trial.workload()) || trial.workload().equals(Workloads.GRANT)) {
            for (int i = 0; i < trial.sessions(); i++) {
                regions.add(Traffic.slots(engine, trial));
            }
        }
    }

    @Override
    public SessionHandler handlerFor(Session session) {
        return regions.isEmpty() ? new Replier() : new Host(regions.remove());
    }

    /** Checks each request or message, and answers the requests. */
    private class Replier implements SessionHandler {
        final Responder responder = new Responder(requests);
        private final byte[] reply = new byte[Payload.REPLY_BYTES];
        private final MemorySegment replySegment = MemorySegment.ofArray(reply);
        private final io.reverbs.engine.Payload replyPayload = io.reverbs.engine.Payload.of(reply);

        @Override
        public void onMessage(LoopSession session, Message message) {
            accept(scratch.of(message, responder.expected()), 0, (int) message.length());
        }

        @Override
        public void onRequest(LoopSession session, long id, Message request) {
            answer(session, id, accept(scratch.of(request, responder.expected()), 0, (int) request.length()));
        }

        final void answer(LoopSession session, long id, long sequence) {
            Payload.REPLY.write(replySegment, 0, sequence);
            session.reply(id, replyPayload);
        }

        final long accept(MemorySegment from, long offset, int length) {
            try {
                return responder.accept(from, offset, length);
            } catch (RuntimeException wrong) {
                failure.accept(wrong);
                throw wrong;
            }
        }
    }

    /** Grants its region to an empty request, checks what a notice announces, and reads what a request points to. */
    private final class Host extends Replier implements OperationListener {
        private final Buffer region;
        private final MemorySegment memory;
        private Consumer<Long> answerRead = _ -> {};

        Host(Buffer region) {
            this.region = region;
            this.memory = region.segment();
        }

        @Override
        public void onMessage(LoopSession session, Message notice) {
            accept(memory, responder.expected() % trial.depth() * trial.size(), trial.size());
        }

        @Override
        public void onRequest(LoopSession session, long id, Message request) {
            if (request.length() == 0) {
                GrantTerms terms = GrantTerms.READ_WRITE.withAtomic().withExclusive();
                byte[] address = session.grant(region.all(), terms).address().toBytes();
                session.reply(id, io.reverbs.engine.Payload.of(address));
            } else {
                answerRead = read -> answer(session, read, accept(memory, 0, trial.size()));
                RemoteAddress from = RemoteAddress.fromBytes(request.toByteArray());
                session.read(from, region.all(), Traffic.TIMEOUT, this, id);
            }
        }

        @Override
        public void onDone(long requestId, long value) {
            answerRead.accept(requestId);
        }

        @Override
        public void onFailure(long requestId, OperationException cause) {
            failure.accept(cause);
        }

        @Override
        public void onClosed(LoopSession session, SessionEvent.Closed closed) {
            region.release();
        }
    }
}
