package io.reverbs.actors.internal.endpoint;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Destination;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.actors.endpoint.EndpointOptions;
import io.reverbs.actors.internal.Call;
import io.reverbs.actors.internal.Caller;
import io.reverbs.actors.internal.EngineContext;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.actors.internal.SessionHandle;
import io.reverbs.actors.internal.SharingAcceptor;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.pekko.Done;

/** An endpoint: it finds the {@link Route} for each call and each new session. Safe on any thread. */
public final class Router implements Endpoint {
    final EngineContext context;

    private final String service;
    private final Acceptor acceptor;
    private final ConnectOptions options;
    private final Predicate<SessionInfo> sharing;
    private final Acceptor door;
    private final Registration binding;
    private final Map<EngineAddress, Route> routes = new ConcurrentHashMap<>();
    /** How many sessions that will carry for each peer are between their handshake and their first packet. */
    private final Map<EngineAddress, Integer> expected = new ConcurrentHashMap<>();

    private final CompletableFuture<Done> closed = new CompletableFuture<>();
    private volatile boolean closing;
    private volatile boolean engineStopped;

    public Router(Engine engine, String service, Acceptor acceptor, EndpointOptions options, boolean accepts) {
        this.context = ((EngineHandle) engine).context();
        this.service = EngineHandle.checkName("service", service);
        this.acceptor = Objects.requireNonNull(acceptor);
        this.options = options.connect();
        String principal = EngineHandle.checkName("principal", this.options.principal());
        // Only an end that could have answered our own call to that address may stand in for it.
        this.sharing = options.sharing()
                .orElse(incoming ->
                        context.hasSymmetricProofs() && incoming.principal().equals(principal));
        this.door = accepts ? new Door() : this::link;
        this.binding = accepts ? engine.bind(service, door) : () -> {};
        var _ = context.stoppedOr(closed).thenRun(() -> {
            engineStopped = !closed.isDone();
            tendAll();
        });
    }

    @Override
    public Engine engine() {
        return context.engine;
    }

    @Override
    public String service() {
        return service;
    }

    @Override
    public Destination to(EngineAddress peer) {
        return new Addressed(
                Objects.requireNonNull(peer), context.settings.session().operationTimeout());
    }

    @Override
    public Set<EngineAddress> peers() {
        return Set.copyOf(routes.keySet());
    }

    @Override
    public CompletionStage<Done> close() {
        binding.close();
        closing = true;
        tendAll();
        checkClosed();
        return closed.thenApply(Function.identity());
    }

    boolean isClosing() {
        return closing;
    }

    boolean isEngineStopped() {
        return engineStopped;
    }

    /** Whether a session that will serve for {@code peer} is about to open. */
    boolean expects(EngineAddress peer) {
        return expected.containsKey(peer);
    }

    CompletionStage<Session> connect(EngineAddress peer) {
        return context.engine.connect(peer, service, door, options);
    }

    void forget(EngineAddress peer) {
        routes.remove(peer);
        checkClosed();
    }

    /** A route may be forgotten between being found and being used, so whoever is turned away asks again. */
    private Route route(EngineAddress peer) {
        Route route = routes.get(peer);
        return route != null ? route : routes.computeIfAbsent(peer, _ -> new Route(this, peer));
    }

    private Link link(Session session) {
        SessionHandler handler = Objects.requireNonNull(acceptor.handlerFor(session));
        SessionHandle handle = (SessionHandle) session;
        SessionInfo info = session.info();
        boolean carries = info.outgoing() || (handle.isShareable() && trusts(info));
        Link link;
        do {
            link = route(info.peer()).attach(handle, handler, carries);
        } while (link == null);
        return link;
    }

    /** Whether a shareable session may carry this end's operations to the address that it comes from. */
    private boolean trusts(SessionInfo incoming) {
        try {
            return sharing.test(incoming);
        } catch (RuntimeException failure) {
            context.log.warn("An endpoint's rule for sharing threw", failure);
            return false;
        }
    }

    private void tendAll() {
        routes.values().forEach(Route::tendSoon);
    }

    private void checkClosed() {
        if (closing && routes.isEmpty()) {
            context.mainLoop().callBack(() -> closed.complete(Done.done()));
        }
    }

    private final class Door implements SharingAcceptor {
        @Override
        public SessionHandler handlerFor(Session session) {
            return link(session);
        }

        @Override
        public Optional<String> decline(SessionInfo candidate) {
            return acceptor.decline(candidate);
        }

        @Override
        public boolean crosses(SessionInfo candidate) {
            Route route = routes.get(candidate.peer());
            return route != null && route.outranksPeer() && route.isDialling() && trusts(candidate);
        }

        @Override
        public void expect(SessionInfo admitted, CompletionStage<?> opening) {
            if (trusts(admitted)) {
                expected.merge(admitted.peer(), 1, Integer::sum);
                var _ = opening.whenComplete(
                        (_, _) -> expected.computeIfPresent(admitted.peer(), (_, n) -> n == 1 ? null : n - 1));
            }
        }
    }

    private final class Addressed extends Caller implements Destination {
        private final EngineAddress peer;

        Addressed(EngineAddress peer, Duration timeout) {
            super(context.settings.session(), timeout);
            this.peer = peer;
        }

        @Override
        public EngineAddress address() {
            return peer;
        }

        @Override
        public Destination withTimeout(Duration timeout) {
            return new Addressed(peer, timeout);
        }

        @Override
        public CompletionStage<Session> session() {
            return nextSession();
        }

        @Override
        protected void dispatch(Call<?> call) {
            while (!route(peer).submit(call)) {
                Thread.onSpinWait();
            }
        }
    }
}
