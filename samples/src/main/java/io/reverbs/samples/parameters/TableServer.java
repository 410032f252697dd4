package io.reverbs.samples.parameters;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.RemoteAddress;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.util.ByteString;

/** Holds rows of floats and a counter for each. It tells each client once where they are, and then has no more to do. */
public final class TableServer implements AutoCloseable {
    static final String SERVICE = "parameters";

    private final int width;
    private final Buffer rows;
    private final Buffer counters;
    private final Registration service;

    /** @param values the rows, one after another */
    public TableServer(Engine engine, float[] values, int width) {
        this.width = width;
        rows = engine.lease((long) values.length * Float.BYTES)
                .toCompletableFuture()
                .join();
        counters = engine.lease((long) values.length / width * Long.BYTES)
                .toCompletableFuture()
                .join();
        MemorySegment.copy(values, 0, rows.segment(), ValueLayout.JAVA_FLOAT, 0, values.length);
        service = engine.bind(SERVICE, Handlers.answering((session, _) -> admit(session)));
    }

    /** How often clients have fetched a row. */
    public long fetches(int row) {
        return counters.getLong((long) row * Long.BYTES);
    }

    /** The memory stays until the last session that was granted it has ended. */
    @Override
    public void close() {
        service.close();
        rows.release();
        counters.release();
    }

    private CompletionStage<ByteString> admit(Session session) {
        return session.grant(rows.all(), GrantTerms.READ)
                .thenCombine(session.grant(counters.all(), GrantTerms.ATOMIC), (toRead, toCount) -> {
                    ByteBuffer layout = ByteBuffer.allocate(2 * RemoteAddress.BYTES + Integer.BYTES);
                    toRead.address().writeTo(layout);
                    toCount.address().writeTo(layout);
                    return ByteString.fromByteBuffer(layout.putInt(width).flip());
                });
    }
}
