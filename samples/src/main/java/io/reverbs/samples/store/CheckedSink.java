package io.reverbs.samples.store;

import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.samples.Failures;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Commits only bytes that have the expected digest, and says in words why a file could not be written. */
final class CheckedSink implements ObjectSink {
    private final MessageDigest hash = Digest.newHash();
    private final CompletableFuture<Boolean> committed = new CompletableFuture<>();
    private final Digest expected;
    private final ObjectSink target;
    private final TransferOutcome onFailure;

    /** @param onFailure what a failure of {@code target} counts as */
    CheckedSink(Digest expected, ObjectSink target, TransferOutcome onFailure) {
        this.expected = expected;
        this.target = target;
        this.onFailure = onFailure;
    }

    /** Completes when the sink has ended. What depends on it runs before the transfer hears of a commit. */
    CompletionStage<Boolean> committed() {
        return committed;
    }

    @Override
    public CompletionStage<?> write(MemorySegment bytes) {
        hash.update(bytes.asByteBuffer());
        return explained(target.write(bytes));
    }

    @Override
    public CompletionStage<byte[]> commit(long length, int crc32c) {
        if (!Digest.of(hash).equals(expected)) {
            throw new TransferException(TransferOutcome.CORRUPT, "the bytes do not match their digest");
        }
        return explained(target.commit(length, crc32c)).thenApply(result -> {
            committed.complete(true);
            return result;
        });
    }

    @Override
    public void abort(TransferException cause) {
        committed.complete(false);
        target.abort(cause);
    }

    private <T> CompletionStage<T> explained(CompletionStage<T> step) {
        return step.exceptionally(failure -> {
            throw new TransferException(onFailure, Failures.describe(failure), failure);
        });
    }
}
