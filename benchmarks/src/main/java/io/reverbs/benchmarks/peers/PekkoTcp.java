package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Framing;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Tcp;
import org.apache.pekko.util.ByteString;

/** Pekko Streams' {@code Tcp}: one fused stream in each process, an element for each message, and batched writes. */
public final class PekkoTcp implements Subject {
    private static final int BATCH_BYTES = 256 * 1024;

    @Override
    public List<Api> apis() {
        return List.of(Api.STREAM);
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) {
        ActorSystem system = PekkoSystems.start(Map.of());
        var replier = StreamStages.replier(trial, Integer.BYTES, PekkoTcp::frame, failure);
        Tcp.ServerBinding binding = Tcp.get(system)
                .bind(LOOPBACK, 0)
                .to(Sink.foreach(connection -> connection.handleWith(framed(trial.size(), replier), system)))
                .run(system)
                .toCompletableFuture()
                .join();
        return new Server(Integer.toString(binding.localAddress().getPort()), PekkoSystems.closing(system));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) {
        ActorSystem system = PekkoSystems.start(Map.of());
        Tcp.get(system)
                .outgoingConnection(LOOPBACK, Integer.parseInt(address))
                .join(framed(Payload.REPLY_BYTES, StreamStages.requester(trial, Integer.BYTES, PekkoTcp::frame, load)))
                .run(system)
                .toCompletableFuture()
                .join();
        return PekkoSystems.closing(system);
    }

    private static Flow<ByteString, ByteString, NotUsed> framed(
            int incomingSize, Flow<ByteString, ByteString, NotUsed> application) {
        return Framing.lengthField(Integer.BYTES, 0, Integer.BYTES + incomingSize, ByteOrder.BIG_ENDIAN)
                .via(application)
                .batchWeighted(BATCH_BYTES, frame -> (long) frame.size(), frame -> frame, ByteString::concat);
    }

    private static ByteString frame(byte[] array) {
        ByteBuffer.wrap(array).putInt(array.length - Integer.BYTES);
        return ByteString.fromArrayUnsafe(array);
    }
}
