package io.reverbs.samples.plain;

import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.plain.PlainConnection;
import io.reverbs.actors.plain.PlainConnections;
import io.reverbs.actors.plain.PlainSpec;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.cm.ConnectionException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;

/** An engine on an RDMA device with one plain connection, for a program that takes one step at a time. */
public final class Station implements AutoCloseable {
    private record Completion(long id, int length) {}

    private static final int DEPTH = 4;

    private final ActorSystem system;
    private final PlainConnections connections;
    private final PlainConnection connection;
    private final SinkQueueWithCancel<CompletionBatch> stream;
    private final List<Completion> unclaimed = new ArrayList<>();

    public Station() {
        // A busy or emulated host can take longer than Pekko's five seconds.
        system = ActorSystem.create(
                "plain",
                ConfigFactory.parseString("pekko.logger-startup-timeout = 60s").withFallback(ConfigFactory.load()));
        try {
            ReverbsSettings settings =
                    ReverbsSettings.create(system.settings().config()).with("provider", "ibverbs");
            connections = PlainConnections.of(Reverbs.get(system).start(settings));
            connection = await(connections.open(PlainSpec.of(DEPTH, DEPTH)));
            stream = connection.completions().runWith(Sink.queue(), system);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** The stage's value; its failure is thrown as it is. */
    public static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    public PlainConnections connections() {
        return connections;
    }

    public PlainConnection connection() {
        return connection;
    }

    /** Zeroed, registered, and freed by the collector. */
    public MemoryRegion allocate(int bytes, int access) {
        return await(connection.register(Arena.ofAuto().allocate(bytes, Long.BYTES), access));
    }

    /**
     * Waits for a request to succeed, and returns the length that it received.
     *
     * @throws ConnectionException if the connection ends first
     */
    public int awaitCompletion(long id) {
        while (true) {
            for (int i = 0; i < unclaimed.size(); i++) {
                if (unclaimed.get(i).id == id) {
                    return unclaimed.remove(i).length;
                }
            }
            CompletionBatch batch = await(stream.pull()).orElseThrow(() -> await(connection.whenClosed()));
            for (int i = 0; i < batch.size(); i++) {
                // A failure ends the connection, and with it the stream.
                if (batch.status(i) == Status.SUCCESS) {
                    unclaimed.add(new Completion(batch.id(i), batch.length(i)));
                }
            }
        }
    }

    @Override
    public void close() {
        system.terminate();
        await(system.getWhenTerminated());
    }
}
