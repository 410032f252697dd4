package io.reverbs.actors.internal.plain;

import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.NoSerializationVerificationNeeded;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Owns a plain connection, and takes it through its states. Posts and completions pass it by. */
@SuppressWarnings("serial") // Pekko's function types are Serializable, and these are never serialised.
final class PlainActor {
    sealed interface Command extends DeadLetterSuppression, NoSerializationVerificationNeeded {}

    record Register(MemorySegment memory, int access, CompletableFuture<MemoryRegion> reply) implements Command {}

    record Pair(QueuePairAddress remote, CompletableFuture<Done> reply) implements Command {}

    record Connect(ConnectSpec spec, CompletableFuture<PrivateData> reply) implements Command {}

    record Accept(ConnectionRequest request, PrivateData data, CompletableFuture<Done> reply) implements Command {}

    record Close() implements Command {}

    record Released() implements Command {}

    private PlainActor() {}

    static Behavior<Command> create(PlainHome home) {
        return Behaviors.setup(context -> home.onActor(context.getSelf()) ? running(home) : Behaviors.stopped());
    }

    private static Behavior<Command> running(PlainHome home) {
        return Behaviors.receive(Command.class)
                .onAnyMessage(command -> onCommand(home, command))
                .onSignal(PostStop.class, _ -> {
                    home.end(PlainHome.ending(Reason.LOCAL_FAILURE, "its actor stopped", null));
                    return Behaviors.same();
                })
                .build();
    }

    private static Behavior<Command> onCommand(PlainHome home, Command command) {
        switch (command) {
            case Register(var memory, int access, var reply) -> home.register(memory, access, reply);
            case Pair(var remote, var reply) -> home.connect(remote, reply);
            case Connect(var spec, var reply) -> home.connect(spec, reply);
            case Accept(var request, var data, var reply) -> home.accept(request, data, reply);
            case Close _ -> home.end(PlainHome.ending(Reason.CLOSED, "closed at this end", null));
            case Released _ -> {
                return Behaviors.stopped();
            }
        }
        return Behaviors.same();
    }
}
