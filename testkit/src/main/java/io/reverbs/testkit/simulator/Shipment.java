package io.reverbs.testkit.simulator;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.engine.transfer.TransferRecord;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The model of one transfer: its source and its sink, and what each end was told. */
final class Shipment {
    final String key;
    final Direction direction;
    final byte[] object;

    private final Run run;
    private int unclosed;
    private int written;
    private boolean opened;
    private boolean committed;
    private @Nullable TransferOutcome told;
    private @Nullable TransferOutcome recorded;

    Shipment(Run run, String key, int length) {
        this.run = run;
        this.key = key;
        this.direction = run.chance(0.5) ? Direction.PUT : Direction.GET;
        this.object = Patterns.of(run.random.nextLong(), length);
    }

    ObjectSource source() {
        ObjectSource bytes = ObjectSources.bytes(object);
        long length = run.chance(0.3) ? UNKNOWN_LENGTH : object.length;
        unclosed++;
        return new ObjectSource() {
            @Override
            public long length() {
                return length;
            }

            @Override
            public CompletionStage<Integer> read(MemorySegment into) {
                return soon().thenCompose(_ -> bytes.read(into));
            }

            @Override
            public void close() {
                unclosed--;
            }
        };
    }

    ObjectSink sink() {
        unclosed++;
        return new ObjectSink() {
            @Override
            public CompletionStage<?> write(MemorySegment bytes) {
                return soon().thenRun(() -> take(bytes.toArray(ValueLayout.JAVA_BYTE)));
            }

            @Override
            public CompletionStage<byte[]> commit(long length, int crc32c) {
                require(written == object.length, "was committed before its end");
                return soon().thenApply(_ -> {
                    committed = true;
                    unclosed--;
                    return new byte[0];
                });
            }

            @Override
            public void abort(TransferException cause) {
                unclosed--;
            }
        };
    }

    <T> CompletionStage<T> open(Supplier<T> opener) {
        require(!opened, "was opened twice");
        opened = true;
        return soon().thenApply(_ -> opener.get());
    }

    void onRecord(TransferRecord record) {
        require(recorded == null, "was recorded twice");
        recorded = record.outcome();
    }

    /** Takes the client's result: a failure, or null if it completed. */
    void onResult(@Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        told = cause instanceof TransferException typed ? typed.outcome() : TransferOutcome.COMPLETED;
        run.world.detail(() -> this + " ends as " + (cause == null ? "COMPLETED" : cause.getMessage()));
        run.world.mix(told.name().hashCode());
        boolean explained = switch (told) {
            case COMPLETED -> cause == null && committed;
            case CANCELLED, EXPIRED, STALLED, LIMIT_REACHED, NO_SUCH_TICKET, IN_DOUBT -> true;
            case SESSION_FAILED -> !String.valueOf(cause).contains("transfer protocol");
            default -> false;
        };
        require(explained, "ended as " + told + ", which no fault explains: " + cause);
    }

    void check() {
        require(told != null, "never ended");
        require(unclosed == 0, "did not close its source and its sink once each");
        require(!opened || recorded != null, "left no record");
        require(!committed || mayHaveCommitted(told), "was committed, but its client was told " + told);
        require(
                direction == Direction.GET
                        || (committed ? mayHaveCommitted(recorded) : recorded != TransferOutcome.COMPLETED),
                "was wrongly recorded as " + recorded);
    }

    @Override
    public String toString() {
        return direction + " " + key + " of " + object.length + " bytes";
    }

    private void take(byte[] bytes) {
        int end = written + bytes.length;
        require(
                end <= object.length && Arrays.equals(bytes, 0, bytes.length, object, written, end),
                "brought wrong bytes after " + written);
        written = end;
    }

    /** Most of a store's steps are done at once, and some take a while. */
    private CompletionStage<Shipment> soon() {
        if (run.chance(0.8)) {
            return completedFuture(this);
        }
        CompletableFuture<Shipment> later = new CompletableFuture<>();
        run.fabric.after(Duration.ofNanos(1000L * run.anyScale(5000)), () -> later.complete(this));
        return later;
    }

    private static boolean mayHaveCommitted(@Nullable TransferOutcome outcome) {
        return outcome == TransferOutcome.COMPLETED || outcome == TransferOutcome.IN_DOUBT;
    }

    private void require(boolean promise, String otherwise) {
        run.require(promise, () -> this + " " + otherwise);
    }
}
