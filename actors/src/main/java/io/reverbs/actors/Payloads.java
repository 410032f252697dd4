package io.reverbs.actors;

import io.reverbs.actors.internal.BytesPayload;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import org.apache.pekko.util.ByteString;

/** Between Pekko's bytes and a session's. */
public final class Payloads {
    private Payloads() {}

    /** A view, with no copy. */
    public static Payload of(ByteString bytes) {
        return new BytesPayload(bytes);
    }

    /** The message's bytes, to keep. */
    public static ByteString toByteString(Message message) {
        return ByteString.fromArrayUnsafe(message.toByteArray());
    }
}
