package io.reverbs.streams.internal;

import io.reverbs.engine.Buffer;
import java.util.stream.IntStream;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.ActorAttributes;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Supervision;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.util.ByteString;

/** Between a stream's bytes and registered memory. */
public final class Chunks {
    /** For stages that carry parts of a whole: under a user's "resume" strategy they would leave a hole in it. */
    public static final Attributes NEVER_SKIP =
            ActorAttributes.withSupervisionStrategy(Supervision.getStoppingDecider());

    private Chunks() {}

    /** Cuts large elements to {@code size} bytes, and joins small ones while downstream is busy. None is empty. */
    public static Flow<ByteString, ByteString, NotUsed> ofAtMost(int size) {
        return Flow.of(ByteString.class)
                .mapConcat(bytes -> () -> IntStream.range(0, Math.ceilDiv(bytes.size(), size))
                        .mapToObj(i -> bytes.drop(i * size).take(size))
                        .iterator())
                .batchWeighted(size, bytes -> (long) bytes.size(), bytes -> bytes, ByteString::concat);
    }

    public static Buffer fill(Buffer buffer, ByteString bytes) {
        buffer.put(0, bytes.toArrayUnsafe(), 0, bytes.size());
        return buffer;
    }

    /** Copies the buffer's bytes out, and releases it. */
    public static ByteString drain(Buffer buffer) {
        try (buffer) {
            byte[] bytes = new byte[Math.toIntExact(buffer.size())];
            buffer.get(0, bytes, 0, bytes.length);
            return ByteString.fromArrayUnsafe(bytes);
        }
    }
}
