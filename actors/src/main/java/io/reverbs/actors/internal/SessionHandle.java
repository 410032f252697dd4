package io.reverbs.actors.internal;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.actors.SessionStatus;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.SessionSettings;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.session.SessionMachine;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** A session for any thread: each call is carried to the loop, and its end is carried back. */
public final class SessionHandle implements Session {
    /** What is on its way to the loop is one number: calls in the high bits, and their bytes in the low. */
    private static final int CALL_SHIFT = 42;

    private static final LongFunction<Done> DONE = _ -> Done.done();

    final Loop loop;
    final SessionSettings settings;
    private final SessionHome home;
    private final SessionMachine machine;
    private final LoopSession session;
    private final Duration timeout;
    private final AtomicLong inTransit;

    SessionHandle(SessionHome home, SessionMachine machine) {
        this(home, machine, home.engine.settings.session().operationTimeout(), new AtomicLong());
    }

    private SessionHandle(SessionHome home, SessionMachine machine, Duration timeout, AtomicLong inTransit) {
        this.home = home;
        this.loop = home.seat.loop;
        this.settings = home.engine.settings.session();
        this.machine = machine;
        this.session = machine.api();
        this.timeout = timeout;
        this.inTransit = inTransit;
    }

    /** The session's loop, for its timers and its callbacks. */
    public Loop loop() {
        return loop;
    }

    @Override
    public SessionInfo info() {
        return home.info;
    }

    @Override
    public Engine engine() {
        return home.engine.engine;
    }

    @Override
    public Session withTimeout(Duration value) {
        if (!value.isPositive()) {
            throw new IllegalArgumentException("A timeout must be positive, not " + value);
        }
        return new SessionHandle(home, machine, value, inTransit);
    }

    @Override
    public CompletionStage<Done> send(Payload message) {
        return new Call<>(DONE).submit(call -> {
            Payload kept = call.keep(message, settings.maxMessageSize());
            return listener -> session.send(kept, timeout, listener, 0);
        });
    }

    @Override
    public CompletionStage<ByteString> request(Payload request) {
        return new Call<ByteString>(_ -> ByteString.emptyByteString()) {
            @Override
            public void onReply(long context, Message reply) {
                succeed(Payloads.toByteString(reply));
            }
        }.submit(call -> {
            Payload kept = call.keep(request, settings.maxMessageSize());
            return listener -> session.request(kept, timeout, listener, 0);
        });
    }

    @Override
    public CompletionStage<Done> read(RemoteAddress from, BufferSlice into) {
        return new Call<>(DONE).submit(call -> {
            BufferSlice kept = call.keep(into);
            return listener -> session.read(from, kept, timeout, listener, 0);
        });
    }

    @Override
    public CompletionStage<Done> write(BufferSlice from, RemoteAddress to) {
        return new Call<>(DONE).submit(call -> {
            BufferSlice kept = call.keep(from);
            return listener -> session.write(kept, to, timeout, listener, 0);
        });
    }

    @Override
    public CompletionStage<Long> fetchAndAdd(RemoteAddress counter, long delta) {
        return new Call<>(Long::valueOf)
                .submit(_ -> listener -> session.fetchAndAdd(counter, delta, timeout, listener, 0));
    }

    @Override
    public CompletionStage<Long> compareAndSwap(RemoteAddress counter, long expected, long replacement) {
        return new Call<>(Long::valueOf)
                .submit(_ -> listener -> session.compareAndSwap(counter, expected, replacement, timeout, listener, 0));
    }

    @Override
    public CompletionStage<Done> run(Chain chain) {
        return new Call<>(DONE).submit(call -> {
            Chain kept = call.keep(chain, settings.maxMessageSize());
            return listener -> session.run(kept, timeout, listener, 0);
        });
    }

    @Override
    public CompletionStage<Grant> grant(BufferSlice range, GrantTerms terms) {
        Call<Grant> granting = new Call<>(_ -> {
            throw new IllegalStateException("A grant is not an operation");
        });
        return granting.submit(call -> {
            BufferSlice kept = call.keep(range);
            return _ -> {
                granting.succeed(session.grant(kept, terms));
                return true;
            };
        });
    }

    @Override
    public void onLoop(Consumer<LoopSession> action) {
        loop.execute(() -> {
            try {
                action.accept(session);
            } catch (RuntimeException failure) {
                home.onTrouble("An action on the loop threw", failure);
            }
        });
    }

    @Override
    public CompletionStage<SessionStatus> status() {
        return CompletableFuture.supplyAsync(
                        () -> new SessionStatus(
                                home.info,
                                IntStream.range(0, home.info.lanes())
                                        .mapToObj(i -> new SessionStatus.Lane(machine.generation(i), machine.isUp(i)))
                                        .toList(),
                                machine.openOperations(),
                                machine.liveGrants(),
                                machine.unsentBytes()),
                        loop)
                .thenApplyAsync(Function.identity(), loop::callBack);
    }

    @Override
    public void breakLane(int lane) {
        Objects.checkIndex(lane, home.info.lanes());
        home.withMachine(running -> running.breakLane(lane));
    }

    @Override
    public CompletionStage<SessionEvent.Closed> close() {
        onLoop(LoopSession::close);
        return whenClosed();
    }

    @Override
    public CompletionStage<SessionEvent.Closed> abort(String detail) {
        onLoop(running -> running.abort(detail));
        return whenClosed();
    }

    @Override
    public CompletionStage<SessionEvent.Closed> whenClosed() {
        return home.released.thenApplyAsync(Function.identity(), loop::callBack);
    }

    @Override
    public String toString() {
        return "Session " + home.info.id() + " with " + home.info.peer();
    }

    private OperationException full() {
        return OperationException.refused(
                Cause.LIMIT_REACHED,
                "the session is at reverbs.session.max-operations = " + settings.maxOperations()
                        + " or reverbs.session.send-queue-size = " + settings.sendQueueSize());
    }

    /** One operation. It runs twice: on the loop to start, and on the dispatcher to complete its stage. */
    private class Call<T> extends Submission implements Runnable, OperationListener {
        private final CompletableFuture<T> stage = new CompletableFuture<>();
        private final LongFunction<T> fromValue;
        private @Nullable Predicate<OperationListener> start;
        private @Nullable T result;
        private @Nullable RuntimeException failure;

        Call(LongFunction<T> fromValue) {
            this.fromValue = fromValue;
        }

        /** {@code prepare} runs on the caller's thread, and returns what starts the operation on the loop */
        CompletionStage<T> submit(Function<Submission, Predicate<OperationListener>> prepare) {
            try {
                start = prepare.apply(this);
                long before = inTransit.getAndAdd(weight());
                if (before >>> CALL_SHIFT >= settings.maxOperations()
                        || (before & (1L << CALL_SHIFT) - 1) >= settings.sendQueueSize()) {
                    inTransit.addAndGet(-weight());
                    throw full();
                }
                loop.execute(this);
            } catch (RuntimeException refusal) {
                release();
                stage.completeExceptionally(refusal);
            }
            return stage;
        }

        @Override
        public void run() {
            Predicate<OperationListener> starting = start;
            if (starting != null) {
                start = null;
                begin(starting);
            } else if (failure == null) {
                stage.complete(result);
            } else {
                stage.completeExceptionally(failure);
            }
        }

        @Override
        public void onDone(long context, long value) {
            succeed(fromValue.apply(value));
        }

        @Override
        public void onFailure(long context, OperationException cause) {
            fail(cause);
        }

        void succeed(T value) {
            result = value;
            loop.callBack(this);
        }

        private void fail(RuntimeException cause) {
            failure = cause;
            loop.callBack(this);
        }

        private void begin(Predicate<OperationListener> starting) {
            inTransit.addAndGet(-weight());
            try {
                if (!starting.test(this)) {
                    fail(full());
                }
            } catch (RuntimeException refusal) {
                fail(refusal);
            } finally {
                release();
            }
        }

        private long weight() {
            return 1L << CALL_SHIFT | heapBytes();
        }
    }
}
