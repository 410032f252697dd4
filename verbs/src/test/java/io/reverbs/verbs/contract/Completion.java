package io.reverbs.verbs.contract;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.Status;

/** A completion copied out of its batch. */
public record Completion(
        long id, Status status, int queuePair, boolean receive, int length, boolean hasImmediate, int immediate) {
    static Completion of(CompletionBatch batch, int i) {
        return new Completion(
                batch.id(i),
                batch.status(i),
                batch.queuePair(i),
                batch.isReceive(i),
                batch.length(i),
                batch.hasImmediate(i),
                batch.immediate(i));
    }
}
