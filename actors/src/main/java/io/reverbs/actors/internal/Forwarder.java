package io.reverbs.actors.internal;

import io.reverbs.actors.Inbound;
import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.pekko.util.ByteString;

/** Passes a session's traffic to code off the loop, and pauses the session while too much of it is unsettled. */
public final class Forwarder implements SessionHandler {
    /** What an unsettled message costs beyond its bytes. */
    private static final int OVERHEAD = 512;

    private final SessionHandle handle;
    private final Consumer<Inbound> target;
    private final long limit;
    private long unsettled;

    public Forwarder(SessionHandle handle, Consumer<Inbound> target) {
        this.handle = handle;
        this.target = target;
        this.limit = Math.max(2L * handle.settings.window(), 64 * OVERHEAD);
    }

    public static Forwarder answering(
            SessionHandle handle, BiFunction<Session, ByteString, CompletionStage<ByteString>> service) {
        return new Forwarder(handle, inbound -> {
            if (inbound instanceof Inbound.Request request) {
                handle.loop.callBack(() -> answer(request, service));
            } else if (inbound instanceof Inbound.Received message) {
                message.done();
                throw new IllegalStateException("A message came to a service that takes only requests");
            }
        });
    }

    @Override
    public void onOpen(LoopSession session) {
        target.accept(new Inbound.Opened(handle));
    }

    @Override
    public void onMessage(LoopSession session, Message message) {
        target.accept(new Received(session, message));
    }

    @Override
    public void onRequest(LoopSession session, long requestId, Message request) {
        target.accept(new Request(session, requestId, request));
    }

    @Override
    public void onFinished(LoopSession session) {
        target.accept(new Inbound.Finished(handle));
    }

    @Override
    public void onClosed(LoopSession session, SessionEvent.Closed closed) {
        target.accept(new Inbound.Closed(handle, closed));
    }

    private static void answer(
            Inbound.Request request, BiFunction<Session, ByteString, CompletionStage<ByteString>> service) {
        try {
            service.apply(request.session(), request.bytes()).whenComplete((reply, failure) -> {
                if (failure == null && reply != null) {
                    request.reply(reply);
                } else {
                    request.fail(describe(failure == null ? new NullPointerException("The reply was null") : failure));
                }
            });
        } catch (RuntimeException failure) {
            request.fail(describe(failure));
        }
    }

    private static String describe(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null
                ? describe(failure.getCause())
                : failure.toString();
    }

    abstract class Delivery {
        final LoopSession loopSession;
        private final ByteString bytes;
        private boolean settled;

        Delivery(LoopSession session, Message message) {
            loopSession = session;
            bytes = Payloads.toByteString(message);
            unsettled += bytes.size() + OVERHEAD;
            if (unsettled >= limit) {
                session.pause();
            }
        }

        public Session session() {
            return handle;
        }

        public ByteString bytes() {
            return bytes;
        }

        /** On the loop. Returns false the second time. */
        boolean settle() {
            if (settled) {
                return false;
            }
            settled = true;
            boolean wasFull = unsettled >= limit;
            unsettled -= bytes.size() + OVERHEAD;
            if (wasFull && unsettled < limit) {
                loopSession.resume();
            }
            return true;
        }
    }

    private final class Received extends Delivery implements Inbound.Received {
        Received(LoopSession session, Message message) {
            super(session, message);
        }

        @Override
        public void done() {
            handle.loop.execute(this::settle);
        }
    }

    private final class Request extends Delivery implements Inbound.Request {
        private final long id;

        Request(LoopSession session, long id, Message message) {
            super(session, message);
            this.id = id;
        }

        @Override
        public void reply(Payload reply) {
            Submission submission = new Submission();
            Payload kept;
            try {
                kept = submission.keep(reply, handle.settings.maxMessageSize());
            } catch (RuntimeException refusal) {
                fail(describe(refusal));
                throw refusal;
            }
            handle.loop.execute(() -> {
                try {
                    if (settle()) {
                        loopSession.reply(id, kept);
                    }
                } catch (RuntimeException refusal) {
                    loopSession.fail(id, describe(refusal));
                } finally {
                    submission.release();
                }
            });
        }

        @Override
        public void fail(String detail) {
            handle.loop.execute(() -> {
                if (settle()) {
                    loopSession.fail(id, detail);
                }
            });
        }
    }
}
