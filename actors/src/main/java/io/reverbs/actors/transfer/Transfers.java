package io.reverbs.actors.transfer;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.transfer.ClientHandle;
import io.reverbs.actors.internal.transfer.StoreServer;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferRecord;
import java.util.function.Consumer;

/**
 * The two ends of transfers.
 *
 * <pre>{@code
 * server.bind("blobs", Transfers.server(server, store));
 *
 * TransferClient blobs = Transfers.client(session);
 * blobs.put("report", ObjectSources.file(path)).result();
 * }</pre>
 */
public final class Transfers {
    private Transfers() {}

    /** It costs nothing to make or drop, and leaves the session's handler alone. */
    public static TransferClient client(Session session) {
        return new ClientHandle(session);
    }

    public static TransferServer server(Engine engine, ObjectStore store) {
        return server(engine, store, _ -> {});
    }

    /** A server whose {@code records} takes each transfer's one record, on the default dispatcher and perhaps several at once */
    public static TransferServer server(Engine engine, ObjectStore store, Consumer<TransferRecord> records) {
        return new StoreServer(engine, requireNonNull(store), requireNonNull(records));
    }
}
