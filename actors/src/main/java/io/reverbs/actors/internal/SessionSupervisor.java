package io.reverbs.actors.internal;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;

/**
 * The parent of one loop's sessions, and the judge of their broken lanes. Pekko's own supervision would restart an
 * actor on the real clock and drop its messages, so the policy is {@link RecoveryPolicy}'s.
 */
final class SessionSupervisor extends AbstractBehavior<SessionSupervisor.Command> {
    sealed interface Command extends Note {}

    record Open(SessionHome session) implements Command {}

    record FromPeer(SessionHome session, Control.OfSession message) implements Command {}

    record Broken(SessionHome session, int lane, RecoveryPolicy.Breakage breakage) implements Command {}

    record Released(SessionHome session) implements Command {}

    private record Stopped(SessionHome session) implements Command {}

    private record Child(ActorRef<SessionActor.Command> actor, RecoveryPolicy policy) {}

    private final ActorRef<EngineActor.Command> engine;
    private final Map<SessionHome, Child> children = new LinkedHashMap<>();
    private long spawned;

    private SessionSupervisor(ActorContext<Command> context, ActorRef<EngineActor.Command> engine) {
        super(context);
        this.engine = engine;
    }

    static Behavior<Command> create(ActorRef<EngineActor.Command> engine) {
        return Behaviors.setup(context -> new SessionSupervisor(context, engine));
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder().onAnyMessage(this::onCommand).build();
    }

    private Behavior<Command> onCommand(Command command) {
        switch (command) {
            case Open(var session) -> {
                ActorRef<SessionActor.Command> actor = getContext()
                        .spawn(SessionActor.create(session), "session-" + spawned++, DispatcherSelector.sameAsParent());
                getContext().watchWith(actor, new Stopped(session));
                children.put(session, new Child(actor, new RecoveryPolicy(session.recovery)));
            }
            case FromPeer(var session, var message) -> {
                Child child = children.get(session);
                if (child != null) {
                    child.actor.tell(new SessionActor.FromPeer(message));
                }
            }
            case Broken(var session, int lane, var breakage) -> judge(session, lane, breakage);
            case Released(var session) -> {
                Child child = children.get(session);
                if (child != null) {
                    getContext().stop(child.actor);
                }
            }
            case Stopped(var session) -> {
                children.remove(session);
                session.end(CloseReason.INTERNAL_ERROR, "the session's actor stopped");
            }
        }
        return this;
    }

    private void judge(SessionHome session, int lane, RecoveryPolicy.Breakage breakage) {
        if (breakage.fault().errorClass() == ErrorClass.FATAL) {
            engine.tell(new EngineActor.CheckDevice());
        }
        Child child = children.get(session);
        if (child != null) {
            child.actor.tell(new SessionActor.Judged(lane, child.policy.judge(breakage, session.seat.loop.now())));
        }
    }
}
