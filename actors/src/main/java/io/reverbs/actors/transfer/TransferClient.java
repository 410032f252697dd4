package io.reverbs.actors.transfer;

import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/**
 * Moves objects over one session, any number at once: {@code Transfers.client(session)}. Any thread may use it, and
 * nothing here blocks. Stages fail with {@link TransferException}. A source or sink belongs to its transfer from the
 * call on, and is closed or aborted even if that is refused.
 */
public interface TransferClient {
    default Transfer get(String key, ObjectSink into) {
        return get(key, ByteRange.ALL, into);
    }

    Transfer get(String key, ByteRange range, ObjectSink into);

    default Transfer put(String key, ObjectSource from) {
        return put(key, ByteRange.ALL, from);
    }

    /** A range that has a length must be filled exactly. */
    Transfer put(String key, ByteRange range, ObjectSource from);

    /** Has the server admit a GET, open the object and reserve staging. */
    CompletionStage<Ticket> prepareGet(String key, ByteRange range);

    /** Has the server admit a PUT of {@code length} bytes, or of {@link ObjectSource#UNKNOWN_LENGTH}. */
    CompletionStage<Ticket> preparePut(String key, ByteRange range, long length);

    /** Runs a prepared GET. If it is refused for want of a slot, the ticket stays good. */
    Transfer ready(Ticket ticket, ObjectSink into);

    /** Runs a prepared PUT. If it is refused for want of a slot, the ticket stays good. */
    Transfer ready(Ticket ticket, ObjectSource from);

    /** Has the server end a transfer, prepared or running, unless its commit has begun. Completes when it has ended. */
    CompletionStage<Done> cancel(Ticket ticket);
}
