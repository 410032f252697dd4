package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.CompletionSource;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.ActorAttributes;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** Owns a loop's completion queue, and runs the stream that takes its batches to the lanes. They end together. */
final class CqPoller {
    record StreamEnded(@Nullable Throwable failure) implements Note {}

    private CqPoller() {}

    static Behavior<StreamEnded> create(EngineContext engine, Seat seat) {
        return Behaviors.setup(context -> {
            var ended = Source.fromGraph(new CompletionSource(seat.loop, seat.completions))
                    .toMat(Sink.foreach(seat.sessions::onCompletions), Keep.right())
                    .withAttributes(ActorAttributes.dispatcher(engine.dispatcherId(seat.index)))
                    .run(Materializer.createMaterializer(context));
            var self = context.getSelf();
            // Left to itself, a stream's stage would call back on the JVM's common pool.
            ended.whenCompleteAsync((_, failure) -> self.tell(new StreamEnded(failure)), seat.loop);
            return Behaviors.receiveMessage(message -> {
                throw new IllegalStateException("The stream of completions has ended", message.failure());
            });
        });
    }
}
