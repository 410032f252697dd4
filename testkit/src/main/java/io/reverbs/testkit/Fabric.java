package io.reverbs.testkit;

import com.typesafe.config.ConfigFactory;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.OperationException;
import io.reverbs.testkit.internal.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.jspecify.annotations.Nullable;

/**
 * Engines on a simulated network. The test's thread owns it and runs everything in it: nothing happens, and no time
 * passes, but inside {@link #await}, {@link #run} and their like. So never block on a stage. One seed fixes the run.
 *
 * <pre>{@code
 * TestNode client = fabric.node("client");
 * TestNode server = fabric.node("server", Habit.NO_WINDOWS);
 * server.engine().bind("echo", Handlers.answering((_, bytes) -> completedStage(bytes)));
 * Session session = fabric.await(client.engine().connect(server.address(), "echo"));
 * client.device().loseAcknowledgement();
 * fabric.await(session.request(ByteString.fromString("hello")));
 * client.events().expect(SessionEvent.Rebuilt.class);
 * }</pre>
 */
public final class Fabric implements AutoCloseable {
    /** Virtual time after which a wait fails. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    /** Long enough for what is left in the queues of a stopped engine. */
    private static final Duration LAST_WORDS = Duration.ofMillis(10);

    private final ActorTestKit actorTestKit;
    private final World world;
    private final List<TestNode> nodes = new ArrayList<>();
    private boolean closed;

    /** @param actorTestKit one from {@link #newActorTestKit}, which fabrics may use one after another */
    public Fabric(ActorTestKit actorTestKit, long seed) {
        this.actorTestKit = actorTestKit;
        this.world = new World(seed);
    }

    /** An actor system whose actors and streams run on the thread that sends to them. The caller shuts it down. */
    public static ActorTestKit newActorTestKit() {
        return ActorTestKit.create(
                "fabric",
                ConfigFactory.parseResources(Fabric.class, "pekko.conf").resolve());
    }

    /** For the test's own actors, streams and probes. Pekko's timers stay on the real clock. */
    public ActorTestKit actorTestKit() {
        return actorTestKit;
    }

    /** Starts a node with the default settings. */
    public TestNode node(String name, Habit... habits) {
        return node(name, ReverbsSettings.defaults(), habits);
    }

    /** Starts a node with changes to the default settings, such as {@code session.lanes = 2}. */
    public TestNode node(String name, String hocon, Habit... habits) {
        return node(name, ReverbsSettings.defaults().withOverrides(hocon), habits);
    }

    public TestNode node(String name, ReverbsSettings settings, Habit... habits) {
        if (nodes.stream().anyMatch(node -> node.name().equals(name))) {
            throw new IllegalArgumentException("The fabric has a node called " + name + " already");
        }
        ReverbsSettings named = settings.name().equals(name) ? settings : settings.withName(name);
        nodes.add(new TestNode(this, world, nodes.size() + 1, named, habits));
        return nodes.getLast();
    }

    public List<TestNode> nodes() {
        return List.copyOf(nodes);
    }

    public TestNetwork network() {
        return world.network;
    }

    /** The virtual time since the fabric was made. */
    public Duration now() {
        return Duration.ofNanos(world.now());
    }

    /** Lets virtual time pass. */
    public void run(Duration time) {
        long until = world.now() + time.toNanos();
        while (world.scheduler.step(until)) {}
    }

    /** Runs until the condition holds, and fails the test if that takes ten virtual minutes. */
    public void runUntil(String what, BooleanSupplier condition) {
        long until = world.now() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (!world.scheduler.step(until)) {
                throw new AssertionError("Waited in vain for " + what + ", after:\n" + story());
            }
        }
    }

    /** Runs until the stage completes. Returns its value, or throws its failure as it is. */
    public <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        runUntil("a stage", future::isDone);
        try {
            return future.join();
        } catch (CompletionException wrapper) {
            throw wrapper.getCause() instanceof RuntimeException failure ? failure : wrapper;
        }
    }

    /** Runs until the operation fails, and fails the test if it is done instead. */
    public OperationException awaitFailure(CompletionStage<?> stage) {
        try {
            throw new AssertionError("The operation was to fail, but gave " + await(stage));
        } catch (OperationException failure) {
            return failure;
        }
    }

    /** Runs {@code action} once that much virtual time has passed. */
    public void after(Duration delay, Runnable action) {
        world.scheduler.after(delay.toNanos(), action);
    }

    /** The latest faults and session events, one a line. */
    public String story() {
        return world.story();
    }

    /**
     * Ends all faults and stops every engine.
     *
     * @throws AssertionError if a buffer, a grant, a queue pair or a loop is left, or a device was misused
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        world.network.heal();
        nodes.stream()
                .flatMap(node -> node.stop().stream())
                .toList()
                .forEach(stopped -> runUntil("an engine to stop", stopped::isDone));
        run(LAST_WORDS);
        nodes.forEach(node -> node.leaks().forEach(world::violation));
        if (!world.violations().isEmpty()) {
            throw new AssertionError(String.join("\n", world.violations()));
        }
    }
}
