package io.reverbs.streams.internal;

import io.reverbs.engine.transfer.ObjectSource;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.apache.pekko.util.ByteString;

/** The end of a stream, as a transfer reads it. The transfer's reads follow one another, so it needs no lock. */
public final class QueueSource implements ObjectSource {
    private final SinkQueueWithCancel<ByteString> queue;
    private final long length;
    private ByteString rest = ByteString.emptyByteString();

    private QueueSource(SinkQueueWithCancel<ByteString> queue, long length) {
        this.queue = queue;
        this.length = length;
    }

    public static Sink<ByteString, ObjectSource> sink(long length) {
        return Flow.of(ByteString.class)
                .filter(ByteString::nonEmpty)
                .toMat(Sink.queue(), (_, queue) -> new QueueSource(queue, length));
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public CompletionStage<Integer> read(MemorySegment into) {
        if (rest.nonEmpty()) {
            return CompletableFuture.completedFuture(copyTo(into));
        }
        return Stages.direct(queue.pull()).thenApply(next -> {
            rest = next.orElse(rest);
            return next.isEmpty() ? END : copyTo(into);
        });
    }

    @Override
    public void close() {
        queue.cancel();
    }

    private int copyTo(MemorySegment into) {
        int count = (int) Math.min(rest.size(), into.byteSize());
        rest.copyToBuffer(into.asSlice(0, count).asByteBuffer());
        rest = rest.drop(count);
        return count;
    }
}
