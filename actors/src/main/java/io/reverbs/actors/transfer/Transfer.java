package io.reverbs.actors.transfer;

import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import java.util.concurrent.CompletionStage;

/** A transfer under way, at its client. Any thread may use it. */
public interface Transfer {
    /**
     * Completes on the default dispatcher, or fails with a {@link TransferException}. The source has been closed by
     * then, or the sink committed or aborted, unless a call to it is still blocked.
     */
    CompletionStage<Receipt> result();

    /** How many bytes have moved so far. */
    long bytes();

    /** How many will move in all, or {@link ObjectSource#UNKNOWN_LENGTH} while that is not known. */
    long length();

    /** Ends the transfer, unless its commit has begun. {@link #result} says which. May be repeated. */
    void cancel();
}
