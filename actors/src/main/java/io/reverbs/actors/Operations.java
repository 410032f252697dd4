package io.reverbs.actors;

import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Chain;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;

/**
 * What can be asked of one peer. Any thread may use it, and nothing here blocks. Messages from one thread keep their
 * order.
 *
 * <p>Each stage completes once, by its deadline, on the actor system's default dispatcher; do not block there. It
 * fails with an {@link OperationException} that says whether the operation may have run. A buffer may be released as
 * soon as the call that takes it returns.
 */
public interface Operations {
    /** Done when the peer's session has the message. */
    CompletionStage<Done> send(Payload message);

    default CompletionStage<Done> send(ByteString message) {
        return send(Payloads.of(message));
    }

    CompletionStage<ByteString> request(Payload request);

    default CompletionStage<ByteString> request(ByteString request) {
        return request(Payloads.of(request));
    }

    CompletionStage<Done> read(RemoteAddress from, BufferSlice into);

    CompletionStage<Done> write(BufferSlice from, RemoteAddress to);

    /** Completes with what the counter held before. */
    CompletionStage<Long> fetchAndAdd(RemoteAddress counter, long delta);

    /** Completes with what the counter held before, which is {@code expected} if it was swapped. */
    CompletionStage<Long> compareAndSwap(RemoteAddress counter, long expected, long replacement);

    CompletionStage<Done> run(Chain chain);

    CompletionStage<Grant> grant(BufferSlice range, GrantTerms terms);
}
