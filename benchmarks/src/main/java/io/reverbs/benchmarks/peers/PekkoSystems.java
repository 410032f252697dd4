package io.reverbs.benchmarks.peers;

import com.typesafe.config.ConfigFactory;
import java.io.Closeable;
import java.util.Map;
import org.apache.pekko.actor.ActorSystem;

/** The actor systems of the subjects that use Pekko, tuned by {@code pekko-peers.conf}. System properties override that file. */
public final class PekkoSystems {
    private PekkoSystems() {}

    public static ActorSystem start(Map<String, ?> settings) {
        var tuned = ConfigFactory.parseMap(settings).withFallback(ConfigFactory.parseResources("pekko-peers.conf"));
        return ActorSystem.create("bench", ConfigFactory.load(tuned));
    }

    public static Closeable closing(ActorSystem system) {
        return () -> {
            system.terminate();
            system.getWhenTerminated().toCompletableFuture().join();
        };
    }
}
