package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.TransferException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Reads a source into the chunks of a ring, as they become free. */
final class Filler extends Pump {
    /** A source that trickles gets its chunk sent unfilled after this long, so that both ends see its progress. */
    private static final Duration LINGER = Duration.ofMillis(100);

    private static final int NOTHING_READ = 0;

    private final ObjectSource source;
    private long filled;
    private long freed;
    private boolean busy;
    private @Nullable Timer linger;
    private volatile boolean hurry;

    // The errands'.
    private long total;
    private int inChunk;
    private int offered;
    private @Nullable Piece sealed;

    Filler(Errands errands, ObjectSource source) {
        super(errands);
        this.source = source;
    }

    /** In an errand. */
    long measure() {
        long length = source.length();
        if (length < UNKNOWN_LENGTH) {
            throw new IllegalStateException("A source says that it holds " + length + " bytes");
        }
        return length;
    }

    /** The oldest chunk has left the ring. */
    void free() {
        freed++;
        advance();
    }

    @Override
    void advance() {
        if (busy || finished || filled - freed >= course().layout().chunks()) {
            return;
        }
        busy = true;
        hurry = false;
        // An object that fits one chunk may be going inline, and so cannot be cut.
        if (course().length() == UNKNOWN_LENGTH
                || course().length() > course().layout().chunkSize()) {
            linger = linger == null ? course().loop().timer(() -> hurry = true) : linger;
            linger.set(course().loop().after(LINGER.toNanos()));
        }
        run(this::readOn, this::onRead);
    }

    @Override
    void discard(TransferException why) {
        close();
    }

    private void onRead(int count) {
        Piece piece = sealed;
        if (piece == null) {
            run(() -> take(count) ? completedFuture(NOTHING_READ) : readOn(), this::onRead);
            return;
        }
        sealed = null;
        filled++;
        busy = false;
        if (linger != null) {
            linger.cancel();
        }
        advance();
        course().listener().onChunk(piece);
    }

    /** Reads until the chunk is sealed, or a read is pending. Yields the count of that read, for {@link #take}. */
    private CompletionStage<Integer> readOn() {
        while (!isHalted()) {
            MemorySegment room = room();
            offered = (int) room.byteSize();
            CompletableFuture<Integer> read = source.read(room).toCompletableFuture();
            if (!read.isDone()) {
                return read;
            }
            if (take(read.join())) {
                break;
            }
        }
        return completedFuture(NOTHING_READ);
    }

    /** With all that was announced in hand, one byte more is asked for, to see that the source has ended. */
    private MemorySegment room() {
        long left = course().length() == UNKNOWN_LENGTH ? Long.MAX_VALUE : course().length() - total;
        int chunkSize = course().layout().chunkSize();
        return left == 0
                ? MemorySegment.ofArray(new byte[1])
                : course().chunks().range(filled, inChunk, inChunk + (int) Math.min(chunkSize - inChunk, left));
    }

    /** Counts a read, and returns whether that sealed the chunk. */
    private boolean take(int count) {
        long length = course().length();
        boolean last = count == ObjectSource.END;
        if (last) {
            if (length != UNKNOWN_LENGTH && total != length) {
                throw wrongLength("only " + total);
            }
        } else if (count < 1 || count > offered) {
            throw new IllegalStateException("A source says that it read " + count + " bytes into " + offered);
        } else if (total == length) {
            throw wrongLength("more");
        } else {
            total += count;
            inChunk += count;
            if (total == length || (inChunk < course().layout().chunkSize() && !hurry)) {
                return false;
            }
        }
        course().chunks().store(filled, inChunk);
        sealed = new Piece(inChunk, checksumWith(course().chunks().range(filled, 0, inChunk)), last);
        inChunk = 0;
        if (last) {
            close();
        }
        return true;
    }

    private void close() {
        if (!finished) {
            finished = true;
            source.close();
        }
    }
}
