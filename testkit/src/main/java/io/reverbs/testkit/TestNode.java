package io.reverbs.testkit;

import io.reverbs.actors.Engine;
import io.reverbs.actors.EngineStats;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.internal.Host;
import io.reverbs.testkit.internal.World;
import io.reverbs.testkit.internal.device.Card;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Kill;

/** A machine on the fabric: a production engine, in a simulated process, on a simulated device. */
public final class TestNode {
    /** The kinds of actor in an engine. */
    public enum Part {
        ENGINE(""),
        PEER("/peer-*"),
        POLLER("/poller-*"),
        SUPERVISOR("/supervisor-*"),
        SESSION("/supervisor-*/session-*"),
        QUEUE_PAIR("/supervisor-*/session-*/lane-*");

        private final String path;

        Part(String path) {
            this.path = path;
        }
    }

    private record Incarnation(Host host, Engine engine) {}

    private final Fabric fabric;
    private final World world;
    private final int number;
    private final ReverbsSettings settings;
    private final Set<Habit> habits = EnumSet.noneOf(Habit.class);
    private final EventProbe events;
    private final List<Incarnation> runs = new ArrayList<>();
    private final List<Consumer<Engine>> setUps = new ArrayList<>();

    TestNode(Fabric fabric, World world, int number, ReverbsSettings settings, Habit[] habits) {
        this.fabric = fabric;
        this.world = world;
        this.number = number;
        this.settings = settings;
        this.habits.addAll(List.of(habits));
        this.events = new EventProbe(fabric);
        start();
    }

    public String name() {
        return settings.name();
    }

    /** It stays the same across restarts. */
    public EngineAddress address() {
        return engine().address();
    }

    /** The engine of the latest start. */
    public Engine engine() {
        return runs.getLast().engine;
    }

    /** The device of the latest start. */
    public TestDevice device() {
        return host().card;
    }

    public EventProbe events() {
        return events;
    }

    /** Runs {@code setUp} now and after each restart, to bind services for instance. */
    public TestNode onStart(Consumer<Engine> setUp) {
        setUps.add(setUp);
        setUp.accept(engine());
        return this;
    }

    /** The process and its device fall silent at once. What the test had asked of its engine fails. */
    public void crash() {
        if (!isCrashed()) {
            world.note(name() + " crashes");
            host().crash();
            engine().sessions().forEach(session -> session.abort("the node has crashed"));
            engine().stop();
        }
    }

    public boolean isCrashed() {
        return host().isCrashed();
    }

    /** Crashes, if it has not yet, and starts a new incarnation at the same address. */
    public void restart() {
        crash();
        world.note(name() + " restarts");
        start();
    }

    /** The process stands still until {@link #resume}, as in a long collection. Its device goes on answering. */
    public void freeze() {
        world.note(name() + " freezes");
        host().freeze();
    }

    /** Until {@link #resume}, each thing that the process does comes up to this late. */
    public void slowDown(Duration most) {
        world.note(name() + " slows down by " + most);
        host().slowDown(most.toNanos());
    }

    public void resume() {
        world.note(name() + " resumes");
        host().resume();
    }

    /** Tells the other nodes that the cluster has removed this one. */
    public void removeFromCluster() {
        world.note(name() + " is removed from the cluster");
        fabric.nodes().stream()
                .filter(other -> !other.equals(this))
                .forEach(other -> other.host().onMemberRemoved(host()));
    }

    /** Makes every actor of that kind in this node's engine throw. */
    public void crashActors(Part part) {
        world.note(name() + " loses its actors of kind " + part);
        String root = "/system/reverbs-" + name() + "-" + Long.toHexString(host().incarnation());
        system().actorSelection(root + part.path).tell(Kill.getInstance(), ActorRef.noSender());
    }

    @Override
    public String toString() {
        return name();
    }

    List<CompletableFuture<Done>> stop() {
        for (Incarnation run : runs) {
            run.host.resume();
            run.host.card.heal();
        }
        return runs.stream().map(run -> run.engine.stop().toCompletableFuture()).toList();
    }

    List<String> leaks() {
        List<String> leaks = new ArrayList<>();
        for (Incarnation run : runs) {
            EngineStats stats = run.engine.stats();
            new TreeMap<>(Map.of(
                            "buffers", (long) stats.buffers(),
                            "sessions", stats.sessions(),
                            "admitted queue pairs", stats.queuePairs(),
                            "bytes of staging", stats.stagingBytes(),
                            "ready slots", stats.readyTransfers(),
                            "loop threads", run.host.runningLoops()))
                    .forEach((what, count) -> {
                        if (count != 0) {
                            leaks.add(name() + " leaked " + what + ": " + count);
                        }
                    });
            run.host.card.openResources().forEach(kind -> leaks.add(name() + " leaked a " + kind));
        }
        return leaks;
    }

    private Host host() {
        return runs.getLast().host;
    }

    private ActorSystem system() {
        return fabric.actorTestKit().system().classicSystem();
    }

    private void start() {
        Host host = new Host(world, name(), new Card(world, name(), number, habits));
        Engine engine = EngineHandle.start(system(), settings, host, null);
        runs.add(new Incarnation(host, engine));
        engine.watch(event -> {
            if (!host.isCrashed()) {
                world.note(name() + ": " + describe(event));
                events.add(event);
            }
        });
        setUps.forEach(setUp -> setUp.accept(engine));
    }

    private static String describe(SessionEvent event) {
        return "session " + event.session().id() + " "
                + switch (event) {
                    case SessionEvent.Established(var session) ->
                        "established with " + session.peer().name();
                    case SessionEvent.Degraded(var _, int lane, int generation, var errorClass, var detail) ->
                        "lane " + lane + " needs generation " + generation + ", " + errorClass + ": " + detail;
                    case SessionEvent.Rebuilt(var _, int lane, int generation, var _) ->
                        "lane " + lane + " rebuilt as generation " + generation;
                    case SessionEvent.Closed(var _, var reason, var detail) -> "closed, " + reason + ": " + detail;
                };
    }
}
