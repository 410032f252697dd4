package io.reverbs.actors.internal;

import io.reverbs.engine.internal.session.LaneDriver;
import io.reverbs.engine.internal.session.LaneDriver.Report;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Owns one lane's queue pair, and takes it through its states. */
final class QueuePairActor {
    sealed interface Command extends Note {}

    private record Prepare(boolean replace, Report<QueuePairAddress> report) implements Command {}

    private record Connect(QueuePairAddress remote, Report<QueuePair> report) implements Command {}

    private record Flush(Report<Boolean> report) implements Command {}

    private record Destroy(Report<Boolean> report) implements Command {}

    /** The actor as its lane sees it. */
    record Driver(ActorRef<Command> actor, boolean hearsFirst) implements LaneDriver {
        @Override
        public void prepare(boolean replace, Report<QueuePairAddress> report) {
            actor.tell(new Prepare(replace, report));
        }

        @Override
        public void connect(QueuePairAddress remote, Report<QueuePair> report) {
            actor.tell(new Connect(remote, report));
        }

        @Override
        public void flush(Report<Boolean> report) {
            actor.tell(new Flush(report));
        }

        @Override
        public void destroy(Report<Boolean> report) {
            actor.tell(new Destroy(report));
        }
    }

    private QueuePairActor() {}

    static Behavior<Command> create(SessionHome session, int lane, LaneDriver queuePair) {
        return Behaviors.receive(Command.class)
                .onAnyMessage(command -> {
                    switch (command) {
                        case Prepare(boolean replace, var report) -> queuePair.prepare(replace, report);
                        case Connect(var remote, var report) -> queuePair.connect(remote, report);
                        case Flush(var report) -> queuePair.flush(report);
                        case Destroy(var report) -> queuePair.destroy(report);
                    }
                    return Behaviors.same();
                })
                .onSignal(PostStop.class, _ -> {
                    session.orphan(lane, queuePair);
                    return Behaviors.same();
                })
                .build();
    }
}
