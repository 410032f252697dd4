package io.reverbs.samples.parameters;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.RemoteAddress;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.util.ByteString;

/** Reaches a {@link TableServer}'s memory with one-sided operations. Any thread that may block may use it. */
public record TableClient(Session session, RemoteAddress rows, RemoteAddress counters, int width) {
    public static TableClient connect(Engine engine, EngineAddress server) {
        Session session = await(engine.connect(server, TableServer.SERVICE));
        ByteBuffer layout = await(session.request(ByteString.emptyByteString())).asByteBuffer();
        return new TableClient(
                session, RemoteAddress.readFrom(layout), RemoteAddress.readFrom(layout), layout.getInt());
    }

    /** Reads the rows, one after another, and counts each as fetched. */
    public float[] fetch(int... wanted) {
        long rowBytes = (long) width * Float.BYTES;
        try (Buffer batch = await(session.engine().lease(wanted.length * rowBytes))) {
            // Nothing waits until all are started, so the loop posts them together.
            List<CompletableFuture<?>> started = new ArrayList<>();
            for (int i = 0; i < wanted.length; i++) {
                RemoteAddress row = rows.plus(wanted[i] * rowBytes);
                started.add(
                        session.read(row, batch.slice(i * rowBytes, rowBytes)).toCompletableFuture());
            }
            for (int row : wanted) {
                started.add(session.fetchAndAdd(counters.plus((long) row * Long.BYTES), 1)
                        .toCompletableFuture());
            }
            started.forEach(CompletableFuture::join);
            return batch.segment().toArray(ValueLayout.JAVA_FLOAT);
        }
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
