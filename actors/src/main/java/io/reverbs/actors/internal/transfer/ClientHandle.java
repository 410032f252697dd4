package io.reverbs.actors.internal.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.util.Objects.requireNonNull;

import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.engine.internal.transfer.Asker;
import io.reverbs.engine.internal.transfer.ClientRun;
import io.reverbs.engine.internal.transfer.TransferHost;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.Ticket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/** A client for any thread: each call is carried to the session's loop. */
public final class ClientHandle implements TransferClient {
    private final Session session;
    private final TransferHost host;

    public ClientHandle(Session session) {
        this.session = session;
        this.host = Hosts.of(session);
    }

    @Override
    public Transfer get(String key, ByteRange range, ObjectSink into) {
        return start(ClientRun.into(host, requireNonNull(into)), key, range);
    }

    @Override
    public Transfer put(String key, ByteRange range, ObjectSource from) {
        return start(ClientRun.from(host, requireNonNull(from)), key, range);
    }

    @Override
    public CompletionStage<Ticket> prepareGet(String key, ByteRange range) {
        return prepare(Direction.GET, key, range, UNKNOWN_LENGTH);
    }

    @Override
    public CompletionStage<Ticket> preparePut(String key, ByteRange range, long length) {
        return prepare(Direction.PUT, key, range, length);
    }

    @Override
    public Transfer ready(Ticket ticket, ObjectSink into) {
        return start(ClientRun.into(host, requireNonNull(into)), ticket);
    }

    @Override
    public Transfer ready(Ticket ticket, ObjectSource from) {
        return start(ClientRun.from(host, requireNonNull(from)), ticket);
    }

    @Override
    public CompletionStage<Done> cancel(Ticket ticket) {
        requireNonNull(ticket.secret());
        CompletableFuture<Done> ended = new CompletableFuture<>();
        session.onLoop(loop -> new Asker(host, loop).cancel(ticket, ended, Done.done()));
        return ended;
    }

    private CompletionStage<Ticket> prepare(Direction direction, String key, ByteRange range, long length) {
        requireNonNull(key);
        requireNonNull(range);
        CompletableFuture<Ticket> ticket = new CompletableFuture<>();
        session.onLoop(loop -> new Asker(host, loop).prepare(direction, key, range, length, ticket));
        return ticket;
    }

    private Transfer start(ClientRun run, String key, ByteRange range) {
        requireNonNull(key);
        requireNonNull(range);
        session.onLoop(loop -> run.start(loop, key, range));
        return new Running(session, run);
    }

    private Transfer start(ClientRun run, Ticket ticket) {
        requireNonNull(ticket.secret());
        session.onLoop(loop -> run.start(loop, ticket));
        return new Running(session, run);
    }

    private record Running(Session session, ClientRun run) implements Transfer {
        @Override
        public CompletionStage<Receipt> result() {
            return run.result();
        }

        @Override
        public long bytes() {
            return run.bytes();
        }

        @Override
        public long length() {
            return run.length();
        }

        @Override
        public void cancel() {
            session.onLoop(_ -> run.cancel());
        }
    }
}
