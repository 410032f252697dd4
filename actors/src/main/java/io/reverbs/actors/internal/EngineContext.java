package io.reverbs.actors.internal;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.loop.LoopDispatchers;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Authenticator;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.internal.admission.Admission;
import io.reverbs.engine.internal.admission.ThreadShares;
import io.reverbs.engine.internal.control.Challenges;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.ControlCodec;
import io.reverbs.engine.internal.control.SharedSecrets;
import io.reverbs.engine.internal.memory.MemoryPool;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.Props;
import org.jspecify.annotations.Nullable;

/** What the parts of one engine share for its whole life. All of it is safe on any thread. */
public final class EngineContext {
    /** The storage threads that a principal may have beyond one for each transfer that it may run. */
    private static final int OPENING_THREADS = 8;

    public final Engine engine;
    public final ReverbsSettings settings;
    public final Environment environment;
    public final EngineAddress address;
    public final EngineLog log;
    /** The first also runs the engine's and the peers' actors. */
    public final List<Loop> loops;

    public final MemoryPool pool;
    public final Admission admission;
    public final ThreadShares storage;

    final Authenticator authenticator;
    final Challenges challenges;
    final Watchers watchers;
    final Map<String, Acceptor> services = new ConcurrentHashMap<>();
    /** From the end of their handshake to their release, in the order opened. */
    final Set<SessionHome> sessions = Collections.synchronizedSet(new LinkedHashSet<>());

    final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final List<LoopDispatchers.Slot> dispatchers;

    EngineContext(
            Engine engine,
            ActorSystem system,
            ReverbsSettings settings,
            Environment environment,
            @Nullable Authenticator authenticator) {
        this.engine = engine;
        this.settings = settings;
        this.environment = environment;
        this.address = environment.address();
        this.loops = IntStream.range(0, settings.loop().count())
                .mapToObj(environment::newLoop)
                .toList();
        this.log = new EngineLog(address.name(), loops.getFirst(), environment::runLogging);
        loops.forEach(loop -> loop.reportTo(log::error));
        this.dispatchers =
                loops.stream().map(LoopDispatchers.get(system)::acquire).toList();
        this.pool = new MemoryPool(settings.memory(), loops.getFirst(), log::warn);
        this.admission = Admission.of(settings.admission());
        this.storage = new ThreadShares(
                environment::runStorage, settings.admission().maxReadyPerPrincipal() + OPENING_THREADS);
        this.authenticator =
                authenticator == null ? new SharedSecrets(settings.security().secrets()) : authenticator;
        this.challenges = new Challenges(
                address,
                environment.incarnation(),
                settings.session().connectTimeout().toNanos(),
                environment.random());
        this.watchers = new Watchers(environment, log);
    }

    public Loop mainLoop() {
        return loops.getFirst();
    }

    public String dispatcherId(int loop) {
        return dispatchers.get(loop).id();
    }

    /** Completes when the engine has stopped or {@code other} is done. The engine then keeps nothing of it. */
    public CompletableFuture<?> stoppedOr(CompletableFuture<?> other) {
        return CompletableFuture.anyOf(stopped, other);
    }

    /** Whether an end that can connect as a principal can also serve it, as with shared secrets. */
    public boolean hasSymmetricProofs() {
        return authenticator instanceof SharedSecrets;
    }

    Props onLoop(int loop) {
        return DispatcherSelector.fromConfig(dispatcherId(loop));
    }

    void send(EngineAddress to, Control message) {
        environment.sendControl(to, ControlCodec.encode(message));
    }

    List<SessionHome> allSessions() {
        return List.of(sessions.toArray(SessionHome[]::new));
    }

    /** The last step of an engine's life, when its actors have stopped and its device is closed. */
    void dissolve() {
        pool.close();
        dispatchers.forEach(LoopDispatchers.Slot::release);
        environment.close();
        log.close(() -> {
            loops.forEach(Loop::stop);
            environment.runCallback(() -> stopped.complete(null));
        });
    }
}
