package io.reverbs.testkit.simulator;

import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.internal.World;
import java.util.function.Consumer;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.jspecify.annotations.Nullable;

/** Plays seeds one after another on one thread. They share an actor system, which would take longer to start than they run. */
final class Player implements AutoCloseable {
    /** The first line of the violation, and what led to it; both empty if there was none. */
    record Result(Tally tally, String violation, String story) {}

    private ActorTestKit actors = Fabric.newActorTestKit();

    Result play(long seed, @Nullable Consumer<String> narrator) {
        Fabric fabric = new Fabric(actors, seed);
        World world = World.of(fabric);
        if (narrator != null) {
            world.narrateTo(narrator);
        }
        Tally tally;
        try (var _ = new LogTap(world)) {
            tally = new Run(fabric).play();
        }
        if (tally.violations() == 0) {
            return new Result(tally, "", "");
        }
        close(); // The run was abandoned, with its actors.
        actors = Fabric.newActorTestKit();
        return new Result(
                tally, world.violations().getFirst().lines().findFirst().orElse(""), world.story());
    }

    /** Does not wait, since the actors of an abandoned run have no loop left to stop on. */
    @Override
    public void close() {
        actors.system().terminate();
    }
}
