package io.reverbs.streams;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.EngineAddress;
import io.reverbs.streams.internal.Pipe;
import io.reverbs.streams.internal.ReceiveStage;
import io.reverbs.streams.internal.SendStage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * A session that carries a stream each way. Each element is one message, and arrives as one element; one larger than
 * {@code reverbs.session.max-message-size} is cut. Any thread may use it.
 *
 * <p>Run each direction once: both as {@link #flow}, or a source and a sink. The session closes when both are done.
 * Completing the sink completes the peer's source; cancelling the source drops what else arrives; a failure on either
 * side aborts the session, and so fails all four.
 */
public final class Connection {
    private final Pipe pipe;

    Connection(Pipe pipe) {
        this.pipe = pipe;
    }

    /** For who the peer is, and for grants, reads and writes. Its messages and its closing belong to the streams. */
    public Session session() {
        return pipe.session();
    }

    public EngineAddress remoteAddress() {
        return session().info().peer();
    }

    /** Sends what goes in, and emits what arrives. */
    public Flow<ByteString, ByteString, NotUsed> flow() {
        return Flow.fromSinkAndSource(sink(), source());
    }

    /** Runs {@code handler} from what arrives to what is sent. */
    public <M> M handleWith(Flow<ByteString, ByteString, M> handler, ClassicActorSystemProvider system) {
        return handler.join(flow()).run(system);
    }

    public <M> M handleWith(Flow<ByteString, ByteString, M> handler, Materializer materializer) {
        return handler.join(flow()).run(materializer);
    }

    /**
     * Completes only if the peer completed its side, so a stream that was cut short never looks whole. Without
     * half-close it also completes when this end closes.
     */
    public Source<ByteString, NotUsed> source() {
        return plugSource(ReceiveStage.ofBytes());
    }

    /** Its stage completes when the peer's end has taken every element. */
    public Sink<ByteString, CompletionStage<Done>> sink() {
        return plugSink(SendStage.ofBytes());
    }

    /** As {@link #source}. A message that the peer sent from a large buffer is never copied; an empty one is skipped. */
    public BufferSource bufferSource() {
        return new BufferSource(
                session().engine(), loans -> plugSource(ReceiveStage.ofBuffers(loans)), pipe::onConsumerEnded);
    }

    /**
     * As {@link #sink}. It releases each buffer that it takes, whose bytes must not change afterwards: the peer reads
     * one of {@code reverbs.session.zero-copy-threshold} or more where it lies.
     */
    public Sink<Buffer, CompletionStage<Done>> bufferSink() {
        return plugSink(SendStage.ofBuffers());
    }

    /** Completes when both directions are done and the session has closed; fails if it ended before that. */
    public CompletionStage<Done> whenDone() {
        return pipe.whenDone();
    }

    @Override
    public String toString() {
        return "Connection on " + session();
    }

    private <T> Source<T, NotUsed> plugSource(Source<T, CompletableFuture<Pipe>> stage) {
        return stage.mapMaterializedValue(socket -> {
            pipe.plugSource(socket);
            return NotUsed.getInstance();
        });
    }

    private <T> Sink<T, CompletionStage<Done>> plugSink(Sink<T, SendStage.Ends> stage) {
        return stage.mapMaterializedValue(ends -> {
            pipe.plugSink(ends.socket());
            return ends.delivered();
        });
    }
}
