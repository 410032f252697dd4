package io.reverbs.engine.transfer;

import java.util.concurrent.CompletionStage;

/**
 * A service's storage. Its methods are called off the loops, for many transfers at once; they may block briefly, as on
 * a disk, and return a pending stage for any longer wait.
 *
 * <p>To refuse, throw or fail with a {@link TransferException}, which the client receives as it is. Any other failure
 * is logged, and the client learns only {@link TransferOutcome#STORE_FAILED}. The same holds for sources and sinks.
 */
public interface ObjectStore {
    /** For a GET: a source of just the bytes in the request's range. */
    CompletionStage<ObjectSource> openForRead(ObjectRequest request);

    /** For a PUT. The client is told of success only after the sink's commit has completed. */
    CompletionStage<ObjectSink> openForWrite(ObjectRequest request);
}
