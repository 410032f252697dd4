package io.reverbs.actors.internal.remoting;

import org.apache.pekko.actor.DeadLetterSuppression;

/** A control message on its way to the engine of that name. Only the engine decodes it. */
@SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
public record ControlEnvelope(String engine, byte[] message) implements DeadLetterSuppression {
    @Override
    public String toString() {
        return "ControlEnvelope"; // Pekko logs dropped messages, and this one holds keys.
    }
}
