package io.reverbs.actors;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.slf4j.event.Level;

/**
 * One device, its registered memory and the sessions on it. Any thread may use it, and nothing here blocks. Stages
 * complete on the actor system's default dispatcher, and fail with {@link OperationException}.
 */
public interface Engine {
    /** What peers connect to. */
    EngineAddress address();

    ReverbsSettings settings();

    /** {@code ibverbs} or {@code soft}. */
    String provider();

    /**
     * Accepts sessions for a service, until the registration is closed. Those already open stay open.
     *
     * @param service 1 to 128 printable characters, not bound on this engine yet
     */
    Registration bind(String service, Acceptor acceptor);

    /** Opens a session that only starts operations. */
    default CompletionStage<Session> connect(EngineAddress peer, String service) {
        return connect(peer, service, _ -> SessionHandler.NONE);
    }

    default CompletionStage<Session> connect(EngineAddress peer, String service, Acceptor acceptor) {
        return connect(peer, service, acceptor, ConnectOptions.from(settings()));
    }

    /** Completes when the first packet has crossed, or fails with the reason, within the connect timeout. */
    CompletionStage<Session> connect(EngineAddress peer, String service, Acceptor acceptor, ConnectOptions options);

    /** A zeroed buffer from the pool, aligned to 64 bytes. While the pool is full the lease waits for releases. */
    CompletionStage<Buffer> lease(long size);

    /** As {@link #lease}, if the pool has the room already. */
    Optional<Buffer> tryLease(long size);

    /** Registers the caller's own native memory. Keep its arena open until {@link Buffer#reclaimed}. */
    CompletionStage<Buffer> register(MemorySegment memory);

    /**
     * Tells {@code listener} of every session's events, one at a time, in order and off the loops. For an actor, pass
     * {@code actorRef::tell}.
     */
    Registration watch(Consumer<SessionEvent> listener);

    /**
     * Gives {@code sink} the engine's log lines of that level and above, beside SLF4J: one at a time, in order and off
     * the loops. It may block or throw, which delays nothing else. If it falls thousands of lines behind it misses some,
     * the lesser first, and is told. No call starts once the engine has stopped.
     */
    Registration logTo(Level least, Consumer<LogEntry> sink);

    /** The sessions that are established. */
    List<Session> sessions();

    EngineStats stats();

    /** Closes every session gracefully, within the close timeout, then lets go of the device. May be repeated. */
    CompletionStage<Done> stop();

    CompletionStage<Done> whenStopped();
}
