package io.reverbs.actors.internal;

import io.reverbs.actors.Operations;
import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Chain;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.internal.session.LocalGrant;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;

/** Turns each operation into a {@link Call} that is safe to carry. A subclass gets it to a session's loop. */
public abstract class Caller implements Operations {
    protected final SessionSettings settings;

    private final Duration timeout;

    protected Caller(SessionSettings settings, Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("A timeout must be positive, not " + timeout);
        }
        this.settings = settings;
        this.timeout = timeout;
    }

    /** Whether so many calls with so many bytes are all that may be on their way to one session. */
    public static boolean isFull(SessionSettings settings, long calls, long bytes) {
        return calls >= settings.maxOperations() || bytes >= settings.sendQueueSize();
    }

    /** On the caller's thread: sees to it that the call is begun or abandoned, or else throws. */
    protected abstract void dispatch(Call<?> call);

    @Override
    public final CompletionStage<Done> send(Payload message) {
        return submit(new Call<>(timeout, Caller::done), call -> {
            Payload kept = call.keep(message, settings.maxMessageSize());
            return (session, left) -> session.send(kept, left, call, 0);
        });
    }

    @Override
    public final CompletionStage<ByteString> request(Payload request) {
        Call<ByteString> asking = new Call<>(timeout, _ -> ByteString.emptyByteString()) {
            @Override
            public void onReply(long context, Message reply) {
                succeed(Payloads.toByteString(reply));
            }
        };
        return submit(asking, call -> {
            Payload kept = call.keep(request, settings.maxMessageSize());
            return (session, left) -> session.request(kept, left, call, 0);
        });
    }

    @Override
    public final CompletionStage<Done> read(RemoteAddress from, BufferSlice into) {
        return submit(new Call<>(timeout, Caller::done), call -> {
            BufferSlice kept = call.keep(into);
            return (session, left) -> session.read(from, kept, left, call, 0);
        });
    }

    @Override
    public final CompletionStage<Done> write(BufferSlice from, RemoteAddress to) {
        return submit(new Call<>(timeout, Caller::done), call -> {
            BufferSlice kept = call.keep(from);
            return (session, left) -> session.write(kept, to, left, call, 0);
        });
    }

    @Override
    public final CompletionStage<Long> fetchAndAdd(RemoteAddress counter, long delta) {
        return submit(
                new Call<>(timeout, Long::valueOf),
                call -> (session, left) -> session.fetchAndAdd(counter, delta, left, call, 0));
    }

    @Override
    public final CompletionStage<Long> compareAndSwap(RemoteAddress counter, long expected, long replacement) {
        return submit(
                new Call<>(timeout, Long::valueOf),
                call -> (session, left) -> session.compareAndSwap(counter, expected, replacement, left, call, 0));
    }

    @Override
    public final CompletionStage<Done> run(Chain chain) {
        return submit(new Call<>(timeout, Caller::done), call -> {
            Chain kept = call.keep(chain, settings.maxMessageSize());
            return (session, left) -> session.run(kept, left, call, 0);
        });
    }

    @Override
    public final CompletionStage<Grant> grant(BufferSlice range, GrantTerms terms) {
        return atOnce(call -> {
            BufferSlice kept = call.keep(range);
            return (session, _) -> {
                LocalGrant grant = (LocalGrant) session.grant(kept, terms);
                grant.whenUsable(() -> call.succeed(grant), call::fail);
                return true;
            };
        });
    }

    /** The session that a call made now begins on. */
    protected final CompletionStage<Session> nextSession() {
        return atOnce(call -> (_, _) -> {
            call.succeed(call.session());
            return true;
        });
    }

    private static Done done(long unused) {
        return Done.done();
    }

    /** A call that is no operation of the session's: it ends as it begins. */
    private <T> CompletionStage<T> atOnce(Function<Call<T>, Call.Start> prepare) {
        LongFunction<T> never = _ -> {
            throw new IllegalStateException("The session cannot complete what it never took");
        };
        return submit(new Call<>(timeout, never), prepare);
    }

    private <T> CompletionStage<T> submit(Call<T> call, Function<Call<T>, Call.Start> prepare) {
        try {
            call.prepare(prepare.apply(call));
            dispatch(call);
        } catch (RuntimeException refusal) {
            call.release();
            call.stage.completeExceptionally(refusal);
        }
        return call.stage;
    }
}
