package io.reverbs.actors.internal;

import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import io.reverbs.engine.internal.session.SessionMachine;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Owns a session's state machine and its lanes' actors. Its messages are the session's turning points; packets and
 * operations reach the machine by plain calls, since they are on its thread already.
 */
final class SessionActor {
    sealed interface Command extends Note {}

    record FromPeer(Control.OfSession message) implements Command {}

    record Judged(int lane, RecoveryPolicy.Verdict verdict) implements Command {}

    private SessionActor() {}

    static Behavior<Command> create(SessionHome home) {
        return Behaviors.setup(context -> {
            if (!home.mayStart()) {
                return Behaviors.stopped();
            }
            List<QueuePairActor.Driver> drivers = IntStream.range(0, home.info.lanes())
                    .mapToObj(lane -> spawnLane(context, home, lane))
                    .toList();
            SessionMachine machine = home.start(drivers);
            return Behaviors.receiveMessage(command -> {
                switch (command) {
                    case FromPeer(var message) -> machine.onControl(message);
                    case Judged(int lane, var verdict) -> machine.apply(lane, verdict);
                }
                return Behaviors.same();
            });
        });
    }

    private static QueuePairActor.Driver spawnLane(ActorContext<Command> context, SessionHome home, int lane) {
        QueuePairOwner queuePair =
                new QueuePairOwner(home.seat, home.engine.settings.queuePair(), home.info.outgoing());
        return new QueuePairActor.Driver(
                context.spawn(
                        QueuePairActor.create(home, lane, queuePair),
                        "lane-" + lane,
                        DispatcherSelector.sameAsParent()),
                queuePair.hearsFirst());
    }
}
