package io.reverbs.streams;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.streams.internal.BindStage;
import io.reverbs.streams.internal.Events;
import io.reverbs.streams.internal.Pipe;
import io.reverbs.streams.internal.ReceiveStage;
import io.reverbs.streams.internal.SendStage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.stream.BufferOverflowException;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Streams between engines, shaped like Pekko's {@code Tcp}. Immutable. The stages run on the stream's dispatcher and
 * never on a loop, and a rebuild is invisible to them. For streams on a session that is already open see
 * {@link SessionStreams}.
 */
public final class ReverbsStreams {
    private static final int DEFAULT_BACKLOG = 100;

    private final Engine engine;
    private final ConnectOptions options;
    private final int backlog;
    private final boolean halfClose;

    private ReverbsStreams(Engine engine, ConnectOptions options, int backlog, boolean halfClose) {
        this.engine = engine;
        this.options = options;
        this.backlog = backlog;
        this.halfClose = halfClose;
    }

    /** On the engine that the actor system's configuration describes. */
    public static ReverbsStreams get(ClassicActorSystemProvider system) {
        return of(Reverbs.get(system).engine());
    }

    public static ReverbsStreams of(Engine engine) {
        return new ReverbsStreams(engine, ConnectOptions.from(engine.settings()), DEFAULT_BACKLOG, true);
    }

    public ReverbsStreams withConnectOptions(ConnectOptions value) {
        return new ReverbsStreams(engine, value, backlog, halfClose);
    }

    /** How many connections may wait for a bound source's demand before more are declined. 100 by default. */
    public ReverbsStreams withBacklog(int value) {
        if (value < 1) {
            throw new IllegalArgumentException("A backlog must be positive, not " + value);
        }
        return new ReverbsStreams(engine, options, value, halfClose);
    }

    /**
     * With half-close, the default, a connection goes on receiving after its sending side has completed. Without, it
     * closes as soon as the peer has taken what was sent.
     */
    public ReverbsStreams withHalfClose(boolean value) {
        return new ReverbsStreams(engine, options, backlog, value);
    }

    /**
     * The connections to a service, which is bound while the source runs. One that no stream takes within
     * {@code reverbs.session.connect-timeout} of being emitted is aborted.
     */
    public Source<Connection, CompletionStage<ServerBinding>> bind(String service) {
        return Source.fromGraph(new BindStage(engine, service, backlog, halfClose))
                .map(Connection::new);
    }

    /** Binds a service, and runs {@code handler} once for each connection. */
    public CompletionStage<ServerBinding> bindAndHandle(
            String service, Flow<ByteString, ByteString, ?> handler, ClassicActorSystemProvider system) {
        return bind(service)
                .to(Sink.foreach(connection -> connection.handleWith(handler, system)))
                .run(system);
    }

    /** Connects each time that it is run, and is then the {@link Connection#flow} of what it materializes. */
    public Flow<ByteString, ByteString, CompletionStage<Connection>> outgoingConnection(
            EngineAddress peer, String service) {
        return Flow.fromSinkAndSourceMat(
                SendStage.ofBytes(),
                ReceiveStage.ofBytes(),
                (sink, source) -> open(peer, service)
                        .whenComplete((pipe, failure) -> {
                            if (failure == null) {
                                pipe.plugSink(sink.socket());
                                pipe.plugSource(source);
                            } else {
                                Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                                sink.socket().completeExceptionally(cause);
                                source.completeExceptionally(cause);
                            }
                        })
                        .thenApply(Connection::new));
    }

    /** A connection whose directions are yet to be run, within {@code reverbs.session.connect-timeout}. */
    public CompletionStage<Connection> connect(EngineAddress peer, String service) {
        return open(peer, service)
                .whenComplete((pipe, failure) -> {
                    if (failure == null) {
                        pipe.expectClaim();
                    }
                })
                .thenApply(Connection::new);
    }

    /**
     * The events of all the engine's sessions, from when it is run until the engine has stopped. It fails with
     * {@link BufferOverflowException} if it is left 4,096 events behind.
     */
    public Source<SessionEvent, NotUsed> events() {
        return Events.of(engine);
    }

    /** A zeroed buffer of each size, for a producer to fill on the way to a sink of buffers. */
    public BufferSource leases(Source<Long, ?> sizes) {
        return new BufferSource(engine, loans -> sizes.mapAsync(1, loans::lease));
    }

    private CompletionStage<Pipe> open(EngineAddress peer, String service) {
        AtomicReference<Pipe> made = new AtomicReference<>();
        Acceptor acceptor = session -> made.updateAndGet(_ -> new Pipe(session, halfClose));
        try {
            return engine.connect(peer, service, acceptor, options).thenApply(_ -> requireNonNull(made.get()));
        } catch (IllegalArgumentException badName) {
            return CompletableFuture.failedFuture(badName);
        }
    }
}
