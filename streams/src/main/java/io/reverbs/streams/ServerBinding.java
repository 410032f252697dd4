package io.reverbs.streams;

import io.reverbs.engine.EngineAddress;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/** A service that {@link ReverbsStreams#bind} has bound. Any thread may use it. */
public interface ServerBinding {
    EngineAddress localAddress();

    String service();

    /** Completes the source. Connections that it has emitted stay open; those in its backlog are turned away. */
    CompletionStage<Done> unbind();

    /** Completes when the service's name is free again, however the source ended. */
    CompletionStage<Done> whenUnbound();
}
