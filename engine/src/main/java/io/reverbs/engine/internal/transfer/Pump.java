package io.reverbs.engine.internal.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Moves an object between a ring and the source or sink that it owns. It belongs to the loop that starts or stops it,
 * but for what it does in its errands.
 */
abstract sealed class Pump permits Filler, Drainer {
    /** Hears from a pump, on its loop, until it is halted. */
    interface Listener {
        /** A filler has filled the next chunk, or a drainer is done with it. */
        void onChunk(Piece piece);

        default void onCommitted(byte[] result) {}

        void onPumpFailed(Throwable failure);
    }

    /** What a pump works on. */
    record Course(LoopHost loop, Layout layout, Chunks chunks, long length, Listener listener) {}

    enum State {
        RUNNING,
        HALTED,
        /** A commit has begun, which nothing calls back. */
        COMMITTING
    }

    /** How long the end of a transfer waits for a call that is blocked. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    final Errands errands;
    final AtomicReference<State> state = new AtomicReference<>(State.RUNNING);
    /** Set in an errand, when the source has been closed or the sink's commit has succeeded. */
    volatile boolean finished;

    private final CRC32C checksum = new CRC32C();
    private @Nullable Course course;

    Pump(Errands errands) {
        this.errands = errands;
    }

    final void start(Course value) {
        course = value;
        advance();
    }

    /** Starts no more reads or writes. Returns false if it is too late, since the commit has begun. */
    final boolean halt() {
        return state.compareAndExchange(State.RUNNING, State.HALTED) != State.COMMITTING;
    }

    /**
     * Closes the source, or aborts the sink, unless the pump has finished. Then runs {@code stopped} on the loop, once.
     *
     * @param patient false if the loop's timers cannot be relied on, since its session is ending
     */
    final void stop(TransferHost host, String id, TransferException why, boolean patient, Runnable stopped) {
        halt();
        if (finished) {
            stopped.run();
            return;
        }
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        Timer grace = host.loop().timer(() -> over.complete(false));
        grace.set(host.loop().after(GRACE.toNanos()));
        if (!patient && !errands.settled().toCompletableFuture().isDone()) {
            over.complete(false);
        }
        errands.execute(() -> {
            try {
                discard(why);
            } catch (RuntimeException failure) {
                host.log().trouble(id, "its source failed to close, or its sink to abort", failure);
            } finally {
                over.complete(true);
            }
        });
        var _ = over.thenRun(() -> host.loop().execute(() -> {
            grace.cancel();
            stopped.run();
        }));
    }

    /** Starts the next errand, if there is one to do and none is under way. */
    abstract void advance();

    /** In an errand: lets go of the source or sink. */
    abstract void discard(TransferException why);

    final Course course() {
        return requireNonNull(course);
    }

    final boolean isHalted() {
        return state.get() == State.HALTED;
    }

    /** Runs an errand whose outcome is dropped once the pump has halted. */
    final <T> void run(Supplier<CompletionStage<T>> work, Consumer<T> done) {
        errands.run(
                () -> isHalted() ? failedFuture(Failures.cancelled()) : work.get(),
                course().loop(),
                value -> {
                    if (!isHalted()) {
                        done.accept(value);
                    }
                },
                failure -> {
                    if (!isHalted()) {
                        course().listener().onPumpFailed(failure);
                    }
                });
    }

    /** In an errand: the CRC32C of the transfer so far, with these bytes. */
    final int checksumWith(MemorySegment bytes) {
        checksum.update(bytes.asByteBuffer());
        return (int) checksum.getValue();
    }

    final TransferException wrongLength(String actual) {
        return new TransferException(
                TransferOutcome.WRONG_LENGTH, course().length() + " bytes were announced, but there are " + actual);
    }
}
