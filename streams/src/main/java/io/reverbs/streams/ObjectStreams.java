package io.reverbs.streams;

import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.streams.internal.QueueSink;
import io.reverbs.streams.internal.QueueSource;
import io.reverbs.streams.internal.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Transfers as streams: {@code FileIO.fromPath(file).runWith(objects.put(key), system)}. Immutable. A stream that makes
 * no progress for {@code reverbs.transfer.execute-timeout} loses its transfer.
 */
public final class ObjectStreams {
    private final TransferClient client;

    private ObjectStreams(TransferClient client) {
        this.client = client;
    }

    public static ObjectStreams of(TransferClient client) {
        return new ObjectStreams(client);
    }

    /**
     * For a store's reads: runs {@code bytes} now, and cancels it if the transfer ends early.
     *
     * @param length what it will emit, or {@link ObjectSource#UNKNOWN_LENGTH}
     */
    public static ObjectSource objectSource(
            Source<ByteString, ?> bytes, long length, ClassicActorSystemProvider system) {
        return bytes.runWith(QueueSource.sink(length), system);
    }

    /** For a store's writes: runs {@code bytes} now. The commit waits for its stage, and an abort fails its stream. */
    public static ObjectSink objectSink(
            Sink<ByteString, ? extends CompletionStage<?>> bytes, ClassicActorSystemProvider system) {
        return QueueSink.source().toMat(bytes, QueueSink::new).run(system);
    }

    public Source<ByteString, CompletionStage<Receipt>> get(String key) {
        return get(key, ByteRange.ALL);
    }

    /**
     * Starts a GET each time that it is run. It completes only when the whole range has come and its checksum holds,
     * and otherwise fails with the {@link TransferException}. Cancelling it cancels the transfer.
     */
    public Source<ByteString, CompletionStage<Receipt>> get(String key, ByteRange range) {
        return QueueSink.source().mapMaterializedValue(queue -> {
            Transfer transfer = client.get(key, range, new QueueSink(queue, CompletableFuture.completedFuture(key)));
            var _ = Stages.direct(queue.watchCompletion()).whenComplete((_, _) -> transfer.cancel());
            return transfer.result();
        });
    }

    public Sink<ByteString, CompletionStage<Receipt>> put(String key) {
        return put(key, ByteRange.ALL, ObjectSource.UNKNOWN_LENGTH);
    }

    /**
     * Starts a PUT each time that it is run. The object is committed only if the stream completes, and a transfer that
     * fails cancels the stream and fails the stage.
     *
     * @param length what the stream will bring, or {@link ObjectSource#UNKNOWN_LENGTH}
     */
    public Sink<ByteString, CompletionStage<Receipt>> put(String key, ByteRange range, long length) {
        return QueueSource.sink(length)
                .mapMaterializedValue(source -> client.put(key, range, source).result());
    }
}
