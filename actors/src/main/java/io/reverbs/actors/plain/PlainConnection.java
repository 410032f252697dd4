package io.reverbs.actors.plain;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Source;

/**
 * A reliable-connection queue pair with a protection domain and a completion queue of its own. It is connected once, in
 * one of three ways, and is never rebuilt. Any thread may use it, and nothing here blocks. Stages complete on the actor
 * system's default dispatcher; those that the connection's end overtakes fail with its {@link ConnectionException}.
 */
public interface PlainConnection {
    /** What a peer needs for a connection without rdma_cm. */
    QueuePairAddress address();

    /**
     * Registers native memory for this connection alone. The region closes with the connection, if not before; until
     * then its arena must stay open. An automatic arena does so by itself.
     *
     * @param access {@link Access} bits
     */
    CompletionStage<MemoryRegion> register(MemorySegment memory, int access);

    /** Connects to the queue pair whose address the user has exchanged for {@link #address}. */
    CompletionStage<Done> connect(QueuePairAddress remote);

    /** Connects through rdma_cm, and gives what the peer accepted with. A failure ends the connection. */
    CompletionStage<PrivateData> connect(ConnectSpec spec);

    /** Accepts a request from {@link PlainConnections#listen}. A failure ends the connection. */
    CompletionStage<Done> accept(ConnectionRequest request, PrivateData reply);

    /**
     * Posts sends, writes, reads and atomics at once, on the caller's thread, and leaves the batch unchanged. Only
     * completions give room back, so signal at least one request in every send depth.
     *
     * @throws PostException if there is no room or it is not connected yet; it says how many requests are live
     * @throws ConnectionException if the connection has ended; no request is live
     */
    void post(SendBatch batch);

    /** As {@link #post(SendBatch)}, and also before it is connected. */
    void post(ReceiveBatch batch);

    /**
     * The completions. The queue is polled only on demand, and each batch is the stream's to keep. When the connection
     * ends, the stream gives what is left, flushed requests included, and completes; {@link #whenClosed} says why.
     * It can be run once, and cancelling it closes the connection.
     */
    Source<CompletionBatch, NotUsed> completions();

    /** Disconnects, and flushes what is posted. Returns {@link #whenClosed}. May be repeated. */
    CompletionStage<ConnectionException> close();

    /**
     * Gives the reason for the end, once the device has let go of all the connection's memory. It fails only if the
     * device will not.
     */
    CompletionStage<ConnectionException> whenClosed();
}
