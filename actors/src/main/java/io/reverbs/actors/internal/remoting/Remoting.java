package io.reverbs.actors.internal.remoting;

import io.reverbs.actors.internal.Environment.Inbox;
import io.reverbs.engine.EngineAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.typed.javadsl.Receive;

/** An actor system's one door for control messages, at the same path on every node. */
public final class Remoting {
    private static final String DOOR = "reverbs";

    private final ExtendedActorSystem system;
    private final Map<String, Inbox> engines = new ConcurrentHashMap<>();

    public Remoting(ExtendedActorSystem system) {
        this.system = system;
        system.systemActorOf(Props.create(Door.class, engines), DOOR);
        // The cluster module is optional, and is touched only by a system that runs it.
        if (system.settings().HasCluster()) {
            system.systemActorOf(MemberWatch.props(engines.values()), DOOR + "-members");
        }
    }

    void register(String name, Inbox inbox) {
        if (engines.putIfAbsent(name, inbox) != null) {
            throw new IllegalStateException(
                    "An engine called " + name + " is running in this actor system; set another reverbs.name");
        }
    }

    void unregister(String name, Inbox inbox) {
        engines.remove(name, inbox);
    }

    void send(EngineAddress to, List<byte[]> messages) {
        system.actorSelection(to.system() + "/system/" + DOOR)
                .tell(new ControlEnvelope(to.name(), messages), ActorRef.noSender());
    }

    static final class Door extends AbstractActor {
        private final Map<String, Inbox> engines;

        Door(Map<String, Inbox> engines) {
            this.engines = engines;
        }

        @Override
        public Receive createReceive() {
            return receiveBuilder()
                    .match(ControlEnvelope.class, envelope -> {
                        Inbox inbox = engines.get(envelope.engine());
                        if (inbox != null) {
                            envelope.messages().forEach(inbox::onControl);
                        }
                    })
                    .build();
        }
    }
}
