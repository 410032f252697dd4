package io.reverbs.engine.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.internal.admission.Admission;
import io.reverbs.engine.internal.loop.LoopHost;
import io.reverbs.engine.internal.memory.MemoryPool;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * What a transfer takes from its engine.
 *
 * @param loop that of the transfer's session
 * @param storage runs calls to stores, sources and sinks, which may block
 * @param ringBudget the registered memory that all the engine's rings should stay within
 */
public record TransferHost(
        LoopHost loop,
        Executor storage,
        MemoryPool pool,
        long ringBudget,
        Admission admission,
        ReverbsSettings settings,
        Log log) {

    /** Takes lines about a transfer, on any thread. */
    public interface Log {
        void trouble(String transfer, String message, Throwable failure);
    }

    private static final int MAX_INLINE = 32 * 1024;
    private static final int ROOM_FOR_HEADER = ObjectRequest.MAX_KEY_BYTES + 128;

    /** The most staging that this end gives one transfer. */
    Layout layout() {
        return new Layout(settings.transfer().chunkSize(), settings.transfer().chunks());
    }

    /**
     * {@code wanted}, or a smaller ring if registered memory is short. Two engines that each wait for memory while
     * their rings hold it for the other would never finish, so each new ring takes at most half of what is left.
     */
    Layout affordable(Layout wanted) {
        return wanted.atMost(
                Math.max(MAX_INLINE, (ringBudget - admission.staging().used()) / 2));
    }

    /** Whether an object is so small that it rides in a message, which saves two round trips. */
    boolean isInline(long length) {
        return length != UNKNOWN_LENGTH
                && length <= Math.min(MAX_INLINE, settings.session().maxMessageSize() - ROOM_FOR_HEADER);
    }

    Duration executeTimeout() {
        return settings.transfer().executeTimeout();
    }

    TransferException stalled() {
        return new TransferException(
                TransferOutcome.STALLED,
                "nothing moved for reverbs.transfer.execute-timeout = "
                        + executeTimeout().toMillis() + " ms");
    }
}
