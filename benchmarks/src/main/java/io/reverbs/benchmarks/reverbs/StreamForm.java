package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Engine;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.peers.StreamStages;
import io.reverbs.engine.EngineAddress;
import io.reverbs.streams.ReverbsStreams;
import java.util.function.Consumer;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.util.ByteString;

/** The stages of the {@code pekko-tcp} peer, on a connection that keeps elements apart and batches them by itself. */
final class StreamForm {
    private StreamForm() {}

    static void serve(Engine engine, ActorSystem system, Trial trial, Consumer<Throwable> failure) {
        ReverbsStreams.of(engine)
                .bind(ReverbsSubject.SERVICE)
                .to(Sink.foreach(connection -> connection.handleWith(
                        StreamStages.replier(trial, 0, ByteString::fromArrayUnsafe, failure), system)))
                .run(system)
                .toCompletableFuture()
                .join();
    }

    static void connect(Engine engine, ActorSystem system, EngineAddress server, Trial trial, Load load) {
        ReverbsStreams.of(engine)
                .outgoingConnection(server, ReverbsSubject.SERVICE)
                .join(StreamStages.requester(trial, 0, ByteString::fromArrayUnsafe, load))
                .run(system)
                .toCompletableFuture()
                .join();
    }
}
