package io.reverbs.actors.internal.plain;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.verbs.cm.ConnectionException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The stages of one connection, completed off the loop. Its end fails those still open. Safe on any thread. */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are equal by identity, as wanted.
final class Replies {
    private final Loop loop;
    private final Set<CompletableFuture<?>> open = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<ConnectionException> closed = new CompletableFuture<>();
    private volatile @Nullable ConnectionException end;

    Replies(Loop loop) {
        this.loop = loop;
    }

    <T> CompletableFuture<T> expect() {
        CompletableFuture<T> reply = new CompletableFuture<>();
        open.add(reply);
        ConnectionException why = end;
        if (why != null) {
            fail(reply, why);
        }
        return reply;
    }

    <T> void give(CompletableFuture<T> reply, T value) {
        if (open.remove(reply)) {
            loop.callBack(() -> reply.complete(value));
        }
    }

    void fail(CompletableFuture<?> reply, RuntimeException failure) {
        if (open.remove(reply)) {
            loop.callBack(() -> reply.completeExceptionally(failure));
        }
    }

    CompletionStage<ConnectionException> whenClosed() {
        return closed.copy();
    }

    /** @param refusal the device's, if it would not let go */
    void close(ConnectionException why, @Nullable RuntimeException refusal) {
        end = why;
        open.forEach(reply -> fail(reply, why));
        loop.callBack(() -> {
            if (refusal == null) {
                closed.complete(why);
            } else {
                closed.completeExceptionally(refusal);
            }
        });
    }
}
