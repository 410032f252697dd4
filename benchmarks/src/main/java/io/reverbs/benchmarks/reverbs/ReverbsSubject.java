package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import io.reverbs.benchmarks.peers.PekkoSystems;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorSystem;

/** Sessions on one wire, with default settings but for the limits that a run's shape would pass. */
public abstract class ReverbsSubject implements Subject {
    static final String SERVICE = "bench";

    private static final long HEADROOM = 1 << 20;

    /** The soft provider, kept on its socket. */
    public static final class Tcp extends ReverbsSubject {
        public Tcp() {
            super("provider = soft, soft.shared-memory = off");
        }
    }

    /** The soft provider as it comes. */
    public static final class SharedMemory extends ReverbsSubject {
        public SharedMemory() {
            super("provider = soft");
        }

        /** A session moves by itself or not at all, so the result says how many did. */
        @Override
        public Closeable connect(Trial trial, String address, Load load) {
            Closeable client = super.connect(trial, address, load);
            load.report("sessions_on_rings", SharedMemory::mappedRings);
            return client;
        }

        private static double mappedRings() {
            try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
                return (double)
                        mappings.filter(line -> line.contains("/reverbs-ring-")).count();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The kernel's verbs. */
    public static final class Ibverbs extends ReverbsSubject {
        public Ibverbs() {
            super("provider = ibverbs");
        }

        @Override
        public boolean available() {
            return new IbverbsProvider(ReverbsSettings.defaults().ibverbs())
                    .survey()
                    .problem()
                    .isEmpty();
        }
    }

    private final String wire;

    ReverbsSubject(String wire) {
        this.wire = wire;
    }

    @Override
    public List<Api> apis() {
        return List.of(Api.LOOP, Api.FUTURE, Api.ACTOR, Api.STREAM);
    }

    @Override
    public boolean supports(Trial trial) {
        Workload workload = trial.workload();
        if (workload.equals(Workloads.SCALE)) {
            return trial.api() == Api.LOOP && trial.depth() == 1;
        }
        return switch (trial.api()) {
            case LOOP -> !Workloads.OFF_THE_LOOP.contains(workload);
            case FUTURE, ACTOR -> trial.depth() == 1 || !Workloads.LIFECYCLE.contains(workload);
            case STREAM -> Workload.REQUEST_REPLY.contains(workload) || Workloads.TRANSFERS.contains(workload);
        };
    }

    @Override
    public Result run(Trial trial) throws Exception {
        return trial.workload().equals(Workloads.SCALE) ? Scale.measure(this, trial) : Subject.super.run(trial);
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) {
        ActorSystem system = startSystem();
        Engine engine = start(system, trial);
        boolean offLoop = trial.api() != Api.LOOP
                && (Workload.REQUEST_REPLY.contains(trial.workload())
                        || trial.workload().equals(Workloads.MESSAGE)
                        || trial.workload().equals(Workloads.ENDPOINT));
        if (Workloads.TRANSFERS.contains(trial.workload())) {
            engine.bind(SERVICE, ObjectTraffic.server(engine, trial));
        } else if (trial.api() == Api.STREAM) {
            StreamForm.serve(engine, system, trial, failure);
        } else {
            engine.bind(
                    SERVICE, offLoop ? ActorServer.on(system, trial, failure) : new LoopServer(engine, trial, failure));
        }
        return new Server(engine.address().toString(), PekkoSystems.closing(system));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) {
        ActorSystem system = startSystem();
        Engine engine = start(system, trial);
        if (trial.api() == Api.STREAM && !Workloads.TRANSFERS.contains(trial.workload())) {
            for (int i = 0; i < trial.sessions(); i++) {
                StreamForm.connect(engine, system, EngineAddress.parse(address), trial, load);
            }
            return PekkoSystems.closing(system);
        }
        List<Traffic> sessions = new ArrayList<>();
        for (int i = 0; i < trial.sessions(); i++) {
            sessions.add(Traffic.open(engine, system, EngineAddress.parse(address), trial));
        }
        List<Runnable> wakers = sessions.stream()
                .map(traffic -> Drivers.drive(traffic, trial, load, system))
                .toList();
        Runnable wakeAll = () -> wakers.forEach(Runnable::run);
        load.onSchedule(wakeAll);
        wakeAll.run();
        return () -> {
            try (Closeable _ = PekkoSystems.closing(system)) {
                if (!load.hasFailed()) {
                    sessions.forEach(Traffic::close);
                }
            }
        };
    }

    static ActorSystem startSystem() {
        return PekkoSystems.start(Map.of("pekko.actor.provider", "remote"));
    }

    Engine start(ActorSystem system, Trial trial) {
        ReverbsSettings settings = ReverbsSettings.create(system.settings().config());
        long inFlight = (trial.size() + 64L) * trial.depth() + HEADROOM;
        int sessions = Math.max(settings.admission().maxSessionsPerPrincipal(), 2 * trial.sessions());
        int transfers = Math.max(
                settings.admission().maxReady(),
                Workloads.TRANSFERS.contains(trial.workload()) ? trial.sessions() * trial.depth() : 0);
        return Reverbs.get(system)
                .start(settings.withOverrides(String.join(
                        "\n",
                        wire,
                        "session.connect-timeout = "
                                + (long) Math.max(10, trial.timing().patience()) + "s",
                        "session.max-message-size = "
                                + Math.max(settings.session().maxMessageSize(), trial.size()),
                        "session.send-queue-size = "
                                + Math.max(settings.session().sendQueueSize(), inFlight),
                        "admission.max-ready = " + transfers,
                        "admission.max-ready-per-principal = " + transfers,
                        "admission.max-sessions-per-principal = "
                                + Math.min(sessions, settings.admission().maxSessions()),
                        "admission.max-queue-pairs-per-principal = "
                                + Math.min(sessions, settings.admission().maxQueuePairs()))));
    }
}
