package io.reverbs.streams;

import io.reverbs.actors.Engine;
import io.reverbs.engine.Buffer;
import io.reverbs.streams.internal.Loans;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.stream.FlowShape;
import org.apache.pekko.stream.Graph;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.javadsl.Source;

/**
 * A source of buffers that cannot leak them. Pekko drops the elements that are between stages when a stream ends, and
 * tells nobody; so this source is always run together with its consumer, and when the consumer ends, in whatever way,
 * it releases every buffer that is still out.
 *
 * <p>The consumer should release each buffer as soon as it is done with it, or the pool runs dry; the library's sinks
 * do. To keep one beyond the consumer's end, {@link Buffer#retain} it.
 */
public final class BufferSource {
    private final Engine engine;
    private final Function<Loans, Source<Buffer, ?>> source;

    BufferSource(Engine engine, Function<Loans, Source<Buffer, ?>> source) {
        this.engine = engine;
        this.source = source;
    }

    /** Adds stages that pass the buffers on, to fill, filter or limit them. */
    public BufferSource through(Graph<FlowShape<Buffer, Buffer>, ?> stages) {
        return new BufferSource(engine, loans -> source.apply(loans).via(stages));
    }

    /** An ordinary source of what {@code consumer} makes of the buffers, which must not leave it. */
    public <T> Source<T, NotUsed> via(Graph<FlowShape<Buffer, T>, ?> consumer) {
        return Source.fromMaterializer((_, _) -> {
                    Loans loans = new Loans(engine);
                    return source.apply(loans).via(consumer).watchTermination((_, end) -> recallAfter(end, loans));
                })
                .mapMaterializedValue(_ -> NotUsed.getInstance());
    }

    /** Runs the stream. The consumer has ended when its stage completes, and the buffers are released by the result. */
    public <T> CompletionStage<T> runWith(
            Graph<SinkShape<Buffer>, CompletionStage<T>> consumer, Materializer materializer) {
        Loans loans = new Loans(engine);
        return recallAfter(source.apply(loans).runWith(consumer, materializer), loans);
    }

    public <T> CompletionStage<T> runWith(
            Graph<SinkShape<Buffer>, CompletionStage<T>> consumer, ClassicActorSystemProvider system) {
        return runWith(consumer, Materializer.matFromSystem(system));
    }

    /** The result is a copy, since a stage that its user has cancelled no longer runs its action. */
    private static <T> CompletionStage<T> recallAfter(CompletionStage<T> end, Loans loans) {
        // Pekko's stages would run a plain whenComplete on the common pool.
        return end.whenCompleteAsync((_, _) -> loans.recall(), Runnable::run).thenApply(Function.identity());
    }
}
