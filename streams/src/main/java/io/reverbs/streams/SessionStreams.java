package io.reverbs.streams;

import io.reverbs.actors.Session;
import io.reverbs.config.TransferSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.streams.internal.Chunks;
import io.reverbs.streams.internal.Events;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Streams of operations on a session that is already open, and that they never close. Immutable. An operation that is
 * not done fails its stream with its {@link OperationException}; those under way when a stream ends run to their end.
 */
public final class SessionStreams {
    private final Session session;
    private final int parallelism;
    private final int chunkSize;

    private SessionStreams(Session session, int parallelism, int chunkSize) {
        if (parallelism < 1 || chunkSize < 1) {
            throw new IllegalArgumentException(
                    "The parallelism and the chunk size must be positive, not " + parallelism + " and " + chunkSize);
        }
        this.session = session;
        this.parallelism = parallelism;
        this.chunkSize = chunkSize;
    }

    /** Starts with {@code reverbs.transfer.chunks} and {@code reverbs.transfer.chunk-size}. */
    public static SessionStreams of(Session session) {
        TransferSettings defaults = session.engine().settings().transfer();
        return new SessionStreams(session, defaults.chunks(), defaults.chunkSize());
    }

    /** How many operations each stream keeps open. */
    public SessionStreams withParallelism(int value) {
        return new SessionStreams(session, value, chunkSize);
    }

    /** The most bytes in one read, or in one write of bytes. */
    public SessionStreams withChunkSize(int value) {
        return new SessionStreams(session, parallelism, value);
    }

    /** Emits the replies in the order of the requests. A supervision strategy may skip those that fail. */
    public Flow<ByteString, ByteString, NotUsed> requests() {
        return Flow.of(ByteString.class).mapAsync(parallelism, session::request);
    }

    /** As {@link #requests}. It releases each buffer that it takes, and the peer reads a large one where it lies. */
    public Flow<Buffer, ByteString, NotUsed> bufferRequests() {
        return Flow.of(Buffer.class).mapAsync(parallelism, buffer -> {
            try (buffer) {
                return session.request(buffer.all());
            }
        });
    }

    /**
     * A range of the peer's memory, in order.
     *
     * @throws OperationException if the range leaves the grant
     */
    public Source<ByteString, NotUsed> read(RemoteAddress from, long length) {
        return readBuffers(from, length).via(Flow.fromFunction(Chunks::drain).addAttributes(Chunks.NEVER_SKIP));
    }

    /** As {@link #read}, in the buffers that the device filled. */
    public BufferSource readBuffers(RemoteAddress from, long length) {
        if (length < 0 || length > from.remaining()) {
            throw OperationException.refused(
                    Cause.OUT_OF_BOUNDS, "cannot read " + length + " bytes where the grant has " + from.remaining());
        }
        // Leases are taken one at a time, or a later chunk could hold the memory that an earlier one waits for.
        return new BufferSource(
                session.engine(),
                loans -> Source.fromIterator(() -> LongStream.iterate(0, at -> at < length, at -> at + chunkSize)
                                .iterator())
                        .mapAsync(
                                1,
                                at -> loans.lease(Math.min(chunkSize, length - at))
                                        .thenApply(buffer -> Pair.create(from.plus(at), buffer)))
                        .mapAsync(
                                parallelism,
                                chunk -> session.read(
                                                chunk.first(), chunk.second().all())
                                        .thenApply(_ -> chunk.second()))
                        .addAttributes(Chunks.NEVER_SKIP));
    }

    /**
     * Writes the stream's bytes to the peer's memory from {@code to} on, and completes with their number when all have
     * landed. Only writes to an exclusive grant are replayed after a rebuild.
     */
    public Sink<ByteString, CompletionStage<Long>> write(RemoteAddress to) {
        return Chunks.ofAtMost(chunkSize)
                .toMat(
                        writing(
                                to,
                                ByteString::size,
                                (bytes, at) -> session.engine()
                                        .lease(bytes.size())
                                        .thenCompose(buffer -> writeAndRelease(Chunks.fill(buffer, bytes), at))),
                        Keep.<NotUsed, CompletionStage<Long>>right())
                .addAttributes(Chunks.NEVER_SKIP);
    }

    /** As {@link #write}, with one write for each buffer. It releases each buffer that it takes. */
    public Sink<Buffer, CompletionStage<Long>> writeBuffers(RemoteAddress to) {
        return writing(to, Buffer::size, this::writeAndRelease).addAttributes(Chunks.NEVER_SKIP);
    }

    /** The session's events from when it is run. The last is always {@link SessionEvent.Closed}. */
    public Source<SessionEvent, NotUsed> events() {
        return Events.of(session);
    }

    /** The first stage starts each write, so that no buffer ever waits between two of these. */
    private <T> Sink<T, CompletionStage<Long>> writing(
            RemoteAddress start, ToLongFunction<T> sizeOf, BiFunction<T, RemoteAddress, CompletionStage<Done>> write) {
        return Flow.<T>create()
                .statefulMap(
                        () -> start,
                        (at, element) -> {
                            long size = sizeOf.applyAsLong(element);
                            CompletionStage<Long> written =
                                    write.apply(element, at).thenApply(_ -> size);
                            // A write that leaves the grant is refused by the session, which names the cause.
                            return Pair.create(at.plus(Math.min(size, at.remaining())), written);
                        },
                        _ -> Optional.empty())
                .mapAsync(parallelism, written -> written)
                .toMat(Sink.fold(0L, Long::sum), Keep.right());
    }

    private CompletionStage<Done> writeAndRelease(Buffer buffer, RemoteAddress to) {
        try (buffer) {
            return session.write(buffer.all(), to);
        }
    }
}
