package io.reverbs.actors.internal.transfer;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.EngineContext;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.actors.internal.SessionHandle;
import io.reverbs.engine.internal.transfer.TransferHost;
import io.reverbs.verbs.ibverbs.Survey;
import org.slf4j.event.Level;

/** Finds what the transfers of a session take from its engine. */
final class Hosts {
    /** Receive queues take much of a small limit, and a grant without a window locks its ring a second time. */
    private static final int LOCKED_BYTES_PER_RING_BYTE = 8;

    private Hosts() {}

    static EngineContext contextOf(Engine engine) {
        if (engine instanceof EngineHandle handle) {
            return handle.context();
        }
        throw new IllegalArgumentException("Transfers need an engine that Reverbs started");
    }

    static TransferHost of(Session session) {
        if (!(session instanceof SessionHandle handle)) {
            throw new IllegalArgumentException("Transfers need a session that an engine opened");
        }
        EngineContext engine = contextOf(session.engine());
        return new TransferHost(
                handle.loop(),
                session.info().outgoing()
                        ? engine.environment::runStorage
                        : engine.storage.of(session.info().principal()),
                engine.pool,
                ringBudget(session.engine()),
                engine.admission,
                engine.settings,
                (id, message, failure) -> engine.log.aboutTransfer(id, session.info(), Level.ERROR, message, failure));
    }

    private static long ringBudget(Engine engine) {
        long lockable = engine.provider().equals("ibverbs")
                ? Survey.lockedMemoryLimit().orElse(Long.MAX_VALUE)
                : Long.MAX_VALUE;
        return Math.min(engine.settings().memory().maxSize(), lockable / LOCKED_BYTES_PER_RING_BYTE);
    }
}
