package io.reverbs.streams.internal;

import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.stream.OverflowStrategy;
import org.apache.pekko.stream.QueueOfferResult;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.javadsl.SourceQueueWithComplete;
import org.apache.pekko.util.ByteString;

/**
 * The start of a stream, as a transfer writes it. The commit completes the stream, and an abort fails it.
 *
 * @param consumed what the commit waits for
 */
public record QueueSink(SourceQueueWithComplete<ByteString> queue, CompletionStage<?> consumed) implements ObjectSink {
    /** It holds nothing, so a write ends only when the stream has taken its bytes. */
    public static Source<ByteString, SourceQueueWithComplete<ByteString>> source() {
        return Source.queue(0, OverflowStrategy.backpressure());
    }

    @Override
    public CompletionStage<?> write(MemorySegment bytes) {
        return Stages.direct(queue.offer(ByteString.fromArrayUnsafe(bytes.toArray(ValueLayout.JAVA_BYTE))))
                .handle((result, _) -> QueueOfferResult.enqueued().equals(result))
                .thenCompose(taken -> taken ? CompletableFuture.completedFuture(Done.done()) : endedEarly());
    }

    @Override
    public CompletionStage<byte[]> commit(long length, int crc32c) {
        queue.complete();
        return Stages.direct(consumed).thenApply(_ -> new byte[0]);
    }

    @Override
    public void abort(TransferException cause) {
        queue.fail(cause);
    }

    /** Fails with the consumer's own failure, if it has one. */
    private CompletionStage<Done> endedEarly() {
        return Stages.direct(consumed).thenApply(_ -> {
            throw new TransferException(TransferOutcome.CANCELLED, "the stream ended before the object did");
        });
    }
}
