package io.reverbs.actors.internal.remoting;

import java.util.List;
import org.apache.pekko.actor.DeadLetterSuppression;

/** Control messages on their way to the engine of that name. Only the engine decodes them. */
public record ControlEnvelope(String engine, List<byte[]> messages) implements DeadLetterSuppression {
    @Override
    public String toString() {
        return "ControlEnvelope"; // Pekko logs dropped messages, and this one holds keys.
    }
}
