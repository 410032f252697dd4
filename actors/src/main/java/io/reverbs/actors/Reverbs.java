package io.reverbs.actors;

import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.actors.internal.remoting.Remoting;
import io.reverbs.actors.internal.remoting.SystemEnvironment;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Authenticator;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;
import org.jspecify.annotations.Nullable;

/**
 * The Pekko extension. It starts engines, which share nothing with each other and drain under
 * {@code CoordinatedShutdown}. Starting one opens its device, so it blocks briefly, and throws with the reason and the
 * remedy if the settings, the device or the network's exposure are wrong.
 */
public final class Reverbs implements Extension {
    private static final AbstractExtensionId<Reverbs> ID = new AbstractExtensionId<>() {
        @Override
        public Reverbs createExtension(ExtendedActorSystem system) {
            return new Reverbs(system);
        }
    };

    private final ExtendedActorSystem system;
    private final Remoting remoting;
    private @Nullable Engine configured;

    private Reverbs(ExtendedActorSystem system) {
        this.system = system;
        this.remoting = new Remoting(system);
    }

    public static Reverbs get(ClassicActorSystemProvider system) {
        return ID.get(system);
    }

    /** The engine that the actor system's own configuration describes, started on first use. */
    public synchronized Engine engine() {
        if (configured == null) {
            configured = start(ReverbsSettings.create(system.settings().config()));
        }
        return configured;
    }

    /** Starts another engine. Its {@code name} must differ from those that are running in this actor system. */
    public Engine start(ReverbsSettings settings) {
        return launch(settings, null);
    }

    /** Starts an engine that checks its peers in the service's own way, in place of the shared secrets. */
    public Engine start(ReverbsSettings settings, Authenticator authenticator) {
        return launch(settings, authenticator);
    }

    private Engine launch(ReverbsSettings settings, @Nullable Authenticator authenticator) {
        SystemEnvironment environment = new SystemEnvironment(system, remoting, settings, authenticator != null);
        Engine engine = EngineHandle.start(system, settings, environment, authenticator);
        environment.drainOnShutdown(engine);
        return engine;
    }
}
