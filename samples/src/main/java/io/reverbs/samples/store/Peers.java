package io.reverbs.samples.store;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.samples.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Calls to the nodes, over an endpoint that opens their sessions. Any thread may use it. */
final class Peers {
    private final Endpoint endpoint;

    Peers(Engine engine) {
        endpoint = Endpoint.client(engine, Query.SERVICE);
    }

    <T> CompletableFuture<T> ask(EngineAddress node, Query<T> query, Object argument) {
        return call(node, session -> query.ask(session, argument));
    }

    /** All that the store does may be repeated, so a call whose session ends under it gets one more. */
    <T> CompletableFuture<T> call(EngineAddress node, Function<Session, CompletionStage<T>> operation) {
        Destination peer = endpoint.to(node);
        return peer.session()
                .thenCompose(session -> operation
                        .apply(session)
                        .exceptionallyCompose(failure -> isSessionFailure(failure)
                                ? session.abort("an operation failed")
                                        .thenCompose(_ -> peer.session())
                                        .thenCompose(operation)
                                : failedFuture(failure)))
                .toCompletableFuture();
    }

    /** Gets a blob into a sink that checks it, and tells a node whose copy proves bad. */
    CompletableFuture<Receipt> fetch(EngineAddress node, Digest digest, Function<Session, Transfer> get) {
        return call(node, session -> get.apply(session).result()).exceptionallyCompose(failure -> {
            CompletableFuture<Receipt> failed = failedFuture(failure);
            return isBadCopy(failure)
                    ? ask(node, Query.VERIFY, digest).handle((_, _) -> node).thenCompose(_ -> failed)
                    : failed;
        });
    }

    private static boolean isBadCopy(Throwable failure) {
        return Failures.unwrap(failure) instanceof TransferException refusal
                && switch (refusal.outcome()) {
                    case CORRUPT, WRONG_LENGTH, NOT_FOUND, STORE_FAILED -> true;
                    default -> false;
                };
    }

    private static boolean isSessionFailure(Throwable failure) {
        return switch (Failures.unwrap(failure)) {
            case OperationException e -> e.cause() == Cause.SESSION_CLOSED;
            case TransferException e ->
                e.outcome() == TransferOutcome.SESSION_FAILED || e.outcome() == TransferOutcome.IN_DOUBT;
            default -> false;
        };
    }
}
