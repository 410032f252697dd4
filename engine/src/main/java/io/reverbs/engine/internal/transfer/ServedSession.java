package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.internal.ForwardingHandler;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.engine.transfer.TransferRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves the transfers of one session, and passes all else to the service's own handler. Its loop owns it. */
public final class ServedSession extends ForwardingHandler {
    /** What the sessions of one server share. {@code records} is called on any loop. */
    public record Server(ObjectStore store, Tickets tickets, Consumer<TransferRecord> records) {}

    final TransferHost host;
    final Tickets tickets;
    final Map<Long, Preparation> preparations = new LinkedHashMap<>();
    final Map<Long, ServedRun> runs = new LinkedHashMap<>();

    @SuppressWarnings("NullAway.Init") // A handler's first call brings it.
    LoopSession session;

    private final Server server;

    public ServedSession(TransferHost host, Server server, SessionHandler service) {
        super(service);
        this.host = host;
        this.server = server;
        this.tickets = server.tickets;
    }

    @Override
    public void onOpen(LoopSession opened) {
        session = opened;
        super.onOpen(opened);
    }

    @Override
    public void onRequest(LoopSession from, long requestId, Message request) {
        if (!FrameCodec.isFrame(request)) {
            super.onRequest(from, requestId, request);
            return;
        }
        try {
            serve(requestId, FrameCodec.decode(request));
        } catch (TransferException refusal) {
            answer(requestId, new Frame.Failed(refusal));
        }
    }

    @Override
    public void onClosed(LoopSession ended, SessionEvent.Closed closed) {
        var why = new TransferException(
                TransferOutcome.SESSION_FAILED, "the session closed, " + closed.reason() + ": " + closed.detail());
        List.copyOf(preparations.values()).forEach(preparation -> preparation.end(why));
        List.copyOf(runs.values()).forEach(run -> run.interrupt(why));
        super.onClosed(ended, closed);
    }

    /** Returns whether the answer is on its way. */
    boolean answer(long requestId, Frame answer) {
        try {
            return session.reply(requestId, FrameCodec.encode(answer));
        } catch (OperationException tooLarge) {
            session.fail(requestId, tooLarge.detail());
            return false;
        }
    }

    ServedRun newRun(long call, long requestId, Admitted transfer) {
        ServedRun run = new ServedRun(this, call, requestId, transfer);
        runs.put(call, run);
        return run;
    }

    private void serve(long requestId, Frame frame) {
        switch (frame) {
            case Frame.Prepare prepare -> prepare(requestId, prepare);
            case Frame.Ready ready -> ready(requestId, ready);
            case Frame.Push(long call, var piece) -> ask(requestId, call, piece);
            case Frame.Pull(long call) -> ask(requestId, call, null);
            case Frame.Finish finish -> {
                finish(finish);
                answer(requestId, Frame.IGNORED);
            }
            case Frame.Cancel(var secret) ->
                tickets.cancel(secret, session.info().principal())
                        .thenRunAsync(() -> answer(requestId, Frame.TAKEN), host.loop());
            default -> throw Failures.violation("an answer came as a request");
        }
    }

    private void prepare(long requestId, Frame.Prepare prepare) {
        requireUnused(preparations, prepare.call());
        requireUnused(runs, prepare.call());
        Admitted transfer = new Admitted(host, session.info(), prepare);
        var _ = transfer.recorded.thenAccept(server.records);
        Preparation preparation = new Preparation(this, requestId, prepare, transfer);
        preparations.put(prepare.call(), preparation);
        preparation.start(server.store);
    }

    private void ready(long requestId, Frame.Ready ready) {
        requireUnused(runs, ready.call());
        Preparation preparation = preparations.get(ready.call());
        if (preparation != null && !preparation.isFor(ready.secret())) {
            throw Failures.violation("a call's number is in use");
        }
        try {
            tickets.ready(ready.secret(), session.info().principal(), ours -> newRun(ready.call(), requestId, ours))
                    .start(ready.layout(), ready.ring());
        } catch (OperationException noSlot) {
            TransferException refusal = Failures.ofEngine(noSlot);
            if (preparation != null && preparation.isAtOnce()) {
                preparation.end(refusal);
            }
            throw refusal;
        }
    }

    private void ask(long requestId, long call, @Nullable Piece piece) {
        ServedRun run = runs.get(call);
        if (run == null || !run.onAsked(requestId, piece)) {
            answer(requestId, Frame.IGNORED);
        }
    }

    private void finish(Frame.Finish finish) {
        ServedRun run = runs.get(finish.call());
        if (run != null && finish.outcome() == TransferOutcome.COMPLETED) {
            run.onConfirmed();
            return;
        }
        // A record takes from the client only the outcomes that a client can know of.
        TransferOutcome outcome = switch (finish.outcome()) {
            case CANCELLED, STALLED, CORRUPT, WRONG_LENGTH, SESSION_FAILED -> finish.outcome();
            default -> TransferOutcome.CLIENT_FAILED;
        };
        var why = new TransferException(outcome, finish.detail());
        Preparation preparation = preparations.get(finish.call());
        if (run != null) {
            run.interrupt(why);
        } else if (preparation != null) {
            preparation.end(why);
        }
    }

    private static void requireUnused(Map<Long, ?> calls, long call) {
        if (calls.containsKey(call)) {
            throw Failures.violation("a call's number is in use");
        }
    }
}
