package io.reverbs.actors.endpoint;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.internal.endpoint.Router;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionHandler;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/**
 * Reaches one service on any peer. Sessions are opened on first use, shared by two bound endpoints, closed when idle
 * and opened again when needed. A peer's failure fails the operations addressed to it, and never the endpoint. Any
 * thread may use it, and nothing here blocks.
 */
public interface Endpoint {
    /** Binds {@code service} on the engine, and calls the same service on peers. */
    static Endpoint bind(Engine engine, String service, Acceptor acceptor) {
        return bind(engine, service, acceptor, EndpointOptions.from(engine.settings()));
    }

    /** The acceptor gives a handler to every session, whichever end opened it. */
    static Endpoint bind(Engine engine, String service, Acceptor acceptor, EndpointOptions options) {
        return new Router(engine, service, acceptor, options, true);
    }

    /** Calls {@code service} on peers, and accepts no sessions. */
    static Endpoint client(Engine engine, String service) {
        return client(engine, service, _ -> SessionHandler.NONE, EndpointOptions.from(engine.settings()));
    }

    /** The acceptor's handlers receive what peers send back on the sessions that this end opened. */
    static Endpoint client(Engine engine, String service, Acceptor acceptor, EndpointOptions options) {
        return new Router(engine, service, acceptor, options, false);
    }

    Engine engine();

    String service();

    /** Every operation, addressed to {@code peer}. Nothing is opened until one is started. */
    Destination to(EngineAddress peer);

    /** The peers that the endpoint remembers: those with a session or waiting operations, or lately found down. */
    Set<EngineAddress> peers();

    /**
     * Takes no more sessions or operations, lets those that it has taken finish, and closes its sessions gracefully.
     * May be repeated. The engine goes on.
     */
    CompletionStage<Done> close();
}
