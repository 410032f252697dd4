package io.reverbs.actors.internal;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Session;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import java.util.concurrent.CompletableFuture;

/** A user's wish for a session. */
record Dial(
        EngineAddress peer,
        String service,
        Acceptor acceptor,
        ConnectOptions options,
        CompletableFuture<Session> result) {
    void fail(EngineContext engine, CloseReason reason, String detail) {
        engine.mainLoop()
                .callBack(() -> result.completeExceptionally(new OperationException(
                        Outcome.NOT_EXECUTED, reason, "no session with " + peer + ": " + detail)));
    }
}
