package io.reverbs.actors;

import io.reverbs.actors.internal.remoting.ControlEnvelope;
import io.reverbs.engine.Authenticator;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.internal.control.Challenges;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.ControlCodec;
import io.reverbs.engine.internal.control.SharedSecrets;
import io.reverbs.engine.internal.control.Terms;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;

/** A node with no engine, whose side of a handshake the test speaks. */
final class Puppet implements AutoCloseable {
    final EngineAddress address;

    private final Node node = new Node();
    private final BlockingQueue<Control> heard = new LinkedBlockingQueue<>();
    private final Engine target;

    Puppet(Engine target) {
        ExtendedActorSystem system = (ExtendedActorSystem) node.system;
        this.target = target;
        this.address = new EngineAddress(system.provider().getDefaultAddress().toString(), "puppet");
        system.systemActorOf(Props.create(Door.class, Door::new), "reverbs");
    }

    Control.Hello hello(long attempt, String provider) {
        Terms terms = Terms.of(target.settings(), provider, "direct");
        return new Control.Hello(address, attempt, 1, terms, "service", "default", 1, false);
    }

    /** Says hello, and answers the challenge with the target's own secret. */
    Control.Proof proof(long attempt) {
        Control.Hello hello = hello(attempt, "soft");
        Control.Challenge challenge = ask(hello, Control.Challenge.class);
        Authenticator.Role role = Authenticator.Role.CONNECTING;
        byte[] proof = new SharedSecrets(target.settings().security().secrets())
                .prove(role, hello.principal(), Challenges.transcript(role, hello, challenge));
        return new Control.Proof(hello, challenge, proof);
    }

    void say(byte[] message) {
        node.system
                .actorSelection(target.address().system() + "/system/reverbs")
                .tell(new ControlEnvelope(target.address().name(), List.of(message)), ActorRef.noSender());
    }

    void say(Control message) {
        say(ControlCodec.encode(message));
    }

    <T extends Control> T ask(Control message, Class<T> answer) {
        say(message);
        return hear(answer);
    }

    <T extends Control> T hear(Class<T> kind) {
        return kind.cast(TwoEngines.next(heard));
    }

    @Override
    public void close() {
        node.close();
    }

    private final class Door extends AbstractActor {
        @Override
        public Receive createReceive() {
            return receiveBuilder()
                    .match(
                            ControlEnvelope.class,
                            envelope -> envelope.messages().forEach(message -> heard.add(ControlCodec.decode(message))))
                    .build();
        }
    }
}
