package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.Cause;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes a client's requests on one session. Its loop owns it. */
public final class Asker {
    final TransferHost host;
    final LoopSession session;

    public Asker(TransferHost host, LoopSession session) {
        this.host = host;
        this.session = session;
    }

    /** A prepare on its own. {@code ticket} completes off the loop. */
    public void prepare(
            Direction direction, String key, ByteRange range, long length, CompletableFuture<Ticket> ticket) {
        Supplier<Frame> prepare = () -> new Frame.Prepare(
                host.loop().random().nextLong(),
                new Frame.Order(direction, key, range, length),
                host.layout(),
                false,
                null);
        inquire(prepare, Frame.Prepared.class, Frame.Prepared::ticket, ticket);
    }

    /** {@code ended} completes with {@code value}, off the loop. */
    public <T> void cancel(Ticket ticket, CompletableFuture<T> ended, T value) {
        inquire(() -> new Frame.Cancel(ticket.secret()), Frame.Taken.class, _ -> value, ended);
    }

    /** One of the two outcomes follows, later. What is no frame comes as a {@link Frame.Failed}. */
    void ask(Frame request, Duration timeout, Consumer<Frame> answered, Consumer<OperationException> failed) {
        OperationListener listener = new OperationListener() {
            @Override
            public void onReply(long context, Message reply) {
                answered.accept(decode(reply));
            }

            @Override
            public void onFailure(long context, OperationException failure) {
                failed.accept(failure);
            }
        };
        try {
            if (!session.request(FrameCodec.encode(request), timeout, listener, 0)) {
                throw Failures.noRoom();
            }
        } catch (OperationException refusal) {
            host.loop().execute(() -> failed.accept(refusal));
        } catch (IllegalStateException finished) {
            var refusal = OperationException.refused(Cause.SESSION_CLOSED, "this end has finished sending");
            host.loop().execute(() -> failed.accept(refusal));
        }
    }

    /** For a request whose answer does not matter: if it is lost, the server's reaper does its work. */
    void tell(Frame request) {
        ask(request, patience(), _ -> {}, _ -> {});
    }

    static TransferException failureIn(Frame answer) {
        return answer instanceof Frame.Failed failed
                ? failed.toException()
                : Failures.violation("an answer does not fit its request");
    }

    private <F extends Frame, T> void inquire(
            Supplier<Frame> request, Class<F> expected, Function<F, T> value, CompletableFuture<T> result) {
        Consumer<RuntimeException> fail =
                failure -> host.loop().callBack(() -> result.completeExceptionally(Failures.ofEngine(failure)));
        Consumer<Frame> answered = answer -> {
            if (expected.isInstance(answer)) {
                host.loop().callBack(() -> result.complete(value.apply(expected.cast(answer))));
            } else {
                fail.accept(failureIn(answer));
            }
        };
        try {
            ask(request.get(), patience(), answered, fail::accept);
        } catch (TransferException unfit) {
            fail.accept(unfit);
        }
    }

    /** Long enough for the server's own reaper to answer first. */
    private Duration patience() {
        return host.executeTimeout().multipliedBy(2);
    }

    private static Frame decode(Message reply) {
        try {
            return FrameCodec.decode(reply);
        } catch (TransferException malformed) {
            return new Frame.Failed(malformed);
        }
    }
}
