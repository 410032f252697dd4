package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Checks the chunks that land in a ring, writes them to a sink, and commits it after the last. */
final class Drainer extends Pump {
    private final ObjectSink sink;
    private final ArrayDeque<Piece> landed = new ArrayDeque<>();
    private long drained;
    private boolean busy;

    // The errands'.
    private long total;
    private @Nullable CompletableFuture<byte[]> commit;

    Drainer(Errands errands, ObjectSink sink) {
        super(errands);
        this.sink = sink;
    }

    /** The next chunk is in the ring, says the peer. */
    void offer(Piece piece) {
        landed.add(piece);
        advance();
    }

    @Override
    void advance() {
        if (busy || landed.isEmpty()) {
            return;
        }
        busy = true;
        Piece piece = landed.remove();
        long number = drained++;
        Listener listener = course().listener();
        if (piece.last()) {
            run(() -> errands.then(write(number, piece), _ -> commit(piece)), result -> {
                listener.onChunk(piece);
                listener.onCommitted(result);
            });
        } else {
            run(() -> write(number, piece), _ -> {
                busy = false;
                advance();
                listener.onChunk(piece);
            });
        }
    }

    @Override
    void discard(TransferException why) {
        if (commit == null || commit.isCompletedExceptionally()) {
            sink.abort(why);
        } else {
            var _ = commit.whenCompleteAsync(
                    (_, failure) -> {
                        if (failure != null) {
                            sink.abort(why);
                        }
                    },
                    errands);
        }
    }

    private CompletionStage<Piece> write(long number, Piece piece) {
        if (piece.length() > course().layout().chunkSize()) {
            throw Failures.violation("a chunk is too long");
        }
        total += piece.length();
        long length = course().length();
        if (length != UNKNOWN_LENGTH && (piece.last() ? total != length : total > length)) {
            throw wrongLength(total > length ? "more" : "only " + total);
        }
        course().chunks().load(number, piece.length());
        MemorySegment bytes = course().chunks().range(number, 0, piece.length());
        if (checksumWith(bytes) != piece.crc32c()) {
            throw new TransferException(
                    TransferOutcome.CORRUPT,
                    "the CRC32C fails in the " + piece.length() + " bytes from " + (total - piece.length()) + " on");
        }
        return piece.length() == 0
                ? completedFuture(piece)
                : sink.write(bytes.asReadOnly()).thenApply(_ -> piece);
    }

    private CompletionStage<byte[]> commit(Piece last) {
        if (!state.compareAndSet(State.RUNNING, State.COMMITTING)) {
            throw Failures.cancelled();
        }
        commit = sink.commit(total, last.crc32c()).toCompletableFuture();
        return commit.thenApply(result -> {
            finished = true;
            return Objects.requireNonNullElse(result, new byte[0]);
        });
    }
}
