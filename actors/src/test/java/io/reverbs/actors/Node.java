package io.reverbs.actors;

import com.typesafe.config.ConfigFactory;
import io.reverbs.config.ReverbsSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.actor.ActorSystem;

/** An actor system with remoting on loopback, and the engines that a test starts in it. */
public final class Node implements AutoCloseable {
    /** Generous, since the same tests run under emulation. */
    private static final long PATIENCE_SECONDS = 120;

    public final ActorSystem system;
    private final List<Engine> engines = new ArrayList<>();
    private int started;

    public Node() {
        this("");
    }

    public Node(String hocon) {
        system = ActorSystem.create(
                "test",
                ConfigFactory.parseString(hocon)
                        .withFallback(ConfigFactory.parseString("""
                        pekko.actor.provider = remote
                        pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
                        pekko.remote.warn-about-direct-use = off
                        pekko.loglevel = ERROR
                        pekko.stdout-loglevel = ERROR
                        pekko.logger-startup-timeout = 100s
                        pekko.remote.startup-timeout = 100s
                        pekko.remote.artery.bind.bind-timeout = 100s
                        """))
                        .withFallback(ConfigFactory.load()));
    }

    public ReverbsSettings settings(String hocon) {
        return ReverbsSettings.defaults().withName("engine-" + started++).withOverrides(hocon);
    }

    public Engine engine(String hocon) {
        Engine engine = Reverbs.get(system).start(settings(hocon));
        engines.add(engine);
        return engine;
    }

    public void stopEngines() {
        engines.stream().map(Engine::stop).toList().forEach(Node::await);
        engines.clear();
    }

    /** The stage's value; its failure is thrown as it is. */
    public static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("The stage did not complete", e);
        }
    }

    @Override
    public void close() {
        system.terminate();
        await(system.getWhenTerminated());
    }
}
