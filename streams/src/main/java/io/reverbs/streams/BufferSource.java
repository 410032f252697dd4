package io.reverbs.streams;

import io.reverbs.actors.Engine;
import io.reverbs.engine.Buffer;
import io.reverbs.streams.internal.Loans;
import io.reverbs.streams.internal.Stages;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.stream.FlowShape;
import org.apache.pekko.stream.Graph;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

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
    private final Consumer<@Nullable Throwable> onEnd;

    BufferSource(Engine engine, Function<Loans, Source<Buffer, ?>> source) {
        this(engine, source, _ -> {});
    }

    /** @param onEnd hears how the consumer ended, even if that was before the source had started */
    BufferSource(Engine engine, Function<Loans, Source<Buffer, ?>> source, Consumer<@Nullable Throwable> onEnd) {
        this.onEnd = onEnd;
        this.engine = engine;
        this.source = source;
    }

    /** Adds stages that pass the buffers on, to fill, filter or limit them. A filter must release those it drops. */
    public BufferSource through(Graph<FlowShape<Buffer, Buffer>, ?> stages) {
        return new BufferSource(engine, loans -> source.apply(loans).via(stages), onEnd);
    }

    /** An ordinary source of what {@code consumer} makes of the buffers, which must not leave it. */
    public <T> Source<T, NotUsed> via(Graph<FlowShape<Buffer, T>, ?> consumer) {
        // The loans are made outside the substream, which may be stopped when only a part of it has started.
        return Source.<Loans>maybe()
                .mapMaterializedValue(start -> {
                    Loans loans = new Loans(engine);
                    start.complete(Optional.of(loans));
                    return loans;
                })
                .flatMapConcat(loans -> source.apply(loans).via(consumer))
                .detach() // Starts the substream without demand, or a connection would seem forgotten.
                .watchTermination((loans, end) -> {
                    var _ = recallAfter(end, loans);
                    return NotUsed.getInstance();
                });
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
    private <T> CompletionStage<T> recallAfter(CompletionStage<T> end, Loans loans) {
        return Stages.direct(end)
                .whenComplete((_, failure) -> {
                    loans.recall();
                    onEnd.accept(failure instanceof CompletionException ? failure.getCause() : failure);
                })
                .thenApply(Function.identity());
    }
}
