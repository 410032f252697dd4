package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;

/** Turns whatever went wrong into a transfer's failure. */
final class Failures {
    private Failures() {}

    static TransferException cancelled() {
        return new TransferException(TransferOutcome.CANCELLED, "the client cancelled it");
    }

    static TransferException closing() {
        return new TransferException(TransferOutcome.SESSION_FAILED, "the session is closing");
    }

    static TransferException violation(String what) {
        return new TransferException(TransferOutcome.SESSION_FAILED, "the peer broke the transfer protocol: " + what);
    }

    static TransferException inDoubt(TransferException why) {
        return new TransferException(TransferOutcome.IN_DOUBT, "no word from the commit; " + why.getMessage(), why);
    }

    /** For an operation that its session had no room for. */
    static OperationException noRoom() {
        return OperationException.refused(
                Cause.LIMIT_REACHED,
                "the session is at reverbs.session.max-operations or reverbs.session.send-queue-size");
    }

    /** For what a session, the pool or a quota threw. */
    static TransferException ofEngine(RuntimeException failure) {
        return switch (failure) {
            case TransferException typed -> typed;
            case OperationException refusal
            when refusal.cause() == Cause.LIMIT_REACHED
                    || refusal.cause() == Cause.TOO_LARGE
                    || refusal.cause() == Cause.PEER_BUSY ->
                new TransferException(TransferOutcome.LIMIT_REACHED, refusal.detail(), refusal);
            default -> new TransferException(TransferOutcome.SESSION_FAILED, failure.toString(), failure);
        };
    }

    /** The client is not shown a store's own words, which may name its files. */
    static TransferException ofStore(Throwable failure) {
        return failure instanceof TransferException typed
                ? typed
                : new TransferException(TransferOutcome.STORE_FAILED, "the server's log has the cause", failure);
    }

    static TransferException ofClient(Throwable failure) {
        return failure instanceof TransferException typed
                ? typed
                : new TransferException(TransferOutcome.CLIENT_FAILED, failure.toString(), failure);
    }
}
