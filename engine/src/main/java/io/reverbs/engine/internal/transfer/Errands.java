package io.reverbs.engine.internal.transfer;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs one transfer's calls to its store, source or sink: off the loops, in order and one at a time. */
final class Errands implements Executor {
    private final Executor storage;
    private CompletableFuture<?> tail = completedFuture(this);
    private volatile CompletableFuture<?> settled = completedFuture(this);

    Errands(Executor storage) {
        this.storage = storage;
    }

    @Override
    public synchronized void execute(Runnable task) {
        tail = tail.whenCompleteAsync((_, _) -> task.run(), storage);
    }

    /** Calls {@code work}; when its stage completes, one of the two outcomes runs on {@code loop}. */
    <T> void run(Supplier<CompletionStage<T>> work, Executor loop, Consumer<T> done, Consumer<Throwable> failed) {
        CompletableFuture<T> outcome = CompletableFuture.supplyAsync(work, this).thenCompose(Function.identity());
        settled = outcome;
        var _ = outcome.whenCompleteAsync(
                (value, failure) -> {
                    if (failure != null) {
                        failed.accept(failure instanceof CompletionException ? causeOf(failure) : failure);
                        return;
                    }
                    try {
                        done.accept(value);
                    } catch (RuntimeException unfit) {
                        failed.accept(unfit);
                    }
                },
                loop);
    }

    /** Within an errand: goes on with {@code next} when {@code stage} completes, on this thread if it has already. */
    <T, U> CompletionStage<U> then(CompletionStage<T> stage, Function<T, CompletionStage<U>> next) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        return future.isDone() ? future.thenCompose(next) : future.thenComposeAsync(next, this);
    }

    /** Completes when the stage of the latest {@link #run} has. */
    CompletionStage<?> settled() {
        return settled;
    }

    private static Throwable causeOf(Throwable wrapper) {
        return Objects.requireNonNullElse(wrapper.getCause(), wrapper);
    }
}
