package io.reverbs.actors.internal.transfer;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.EngineContext;
import io.reverbs.actors.transfer.TransferServer;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.transfer.ServedSession;
import io.reverbs.engine.internal.transfer.Tickets;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferRecord;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.event.Level;

/** Gives each session of a server its handler, and publishes the server's records. */
public final class StoreServer implements TransferServer {
    private final EngineContext engine;
    private final Consumer<TransferRecord> records;
    private final ServedSession.Server server;

    public StoreServer(Engine engine, ObjectStore store, Consumer<TransferRecord> records) {
        this.engine = Hosts.contextOf(engine);
        this.records = records;
        this.server = new ServedSession.Server(store, new Tickets(), this::publish);
    }

    @Override
    public SessionHandler handlerFor(Session session) {
        return serve(session, SessionHandler.NONE);
    }

    @Override
    public Acceptor beside(Acceptor service) {
        return new Acceptor() {
            @Override
            public SessionHandler handlerFor(Session session) {
                return serve(session, service.handlerFor(session));
            }

            @Override
            public Optional<String> decline(SessionInfo candidate) {
                return service.decline(candidate);
            }
        };
    }

    private SessionHandler serve(Session session, SessionHandler service) {
        if (!session.engine().equals(engine.engine)) {
            throw new IllegalArgumentException("The transfer server was made for another engine");
        }
        return new ServedSession(Hosts.of(session), server, service);
    }

    private void publish(TransferRecord record) {
        engine.mainLoop().callBack(() -> {
            log(record);
            records.accept(record);
        });
    }

    /** The key is left out: it is the client's text, and may be a secret. */
    private void log(TransferRecord record) {
        Level level = switch (record.outcome()) {
            case COMPLETED, CANCELLED, NOT_FOUND -> Level.DEBUG;
            default -> Level.WARN;
        };
        String line = record.request().direction() + " by " + record.principal() + " ended " + record.outcome()
                + " after " + record.bytes() + " bytes in " + record.duration().toMillis() + " ms"
                + (record.detail().isEmpty() ? "" : ": " + record.detail());
        engine.log.aboutTransfer(record.id(), record.request().session(), level, line, null);
    }
}
