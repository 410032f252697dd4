package io.reverbs.testkit.simulator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.testkit.TestNode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Transfers both ways, in one call or in phases, some of them cancelled. After the faults, one must complete. */
final class Shipments implements Activity, ObjectStore {
    private static final String SERVICE = "shipments";
    private static final int MOST_OPEN = 3;
    private static final int MOST_BYTES = 40_000;

    private final Run run;
    private final TestNode client;
    private final TestNode server;
    private final Map<String, Shipment> all = new LinkedHashMap<>();
    private @Nullable Session session;
    private boolean connecting;
    private boolean completedInCalm;
    private int open;

    Shipments(Run run) {
        this.run = run;
        this.client = run.pick(run.nodes);
        this.server = run.otherThan(client);
        server.onStart(engine -> engine.bind(
                SERVICE,
                Transfers.server(engine, this, record -> find(record.request()).onRecord(record))));
    }

    @Override
    public void step() {
        if (session == null) {
            connect();
        } else if (open < MOST_OPEN && run.chance(0.5)) {
            ship(Transfers.client(session));
        }
    }

    @Override
    public boolean settle() {
        if (!completedInCalm && open == 0) {
            step();
        }
        return completedInCalm && open == 0;
    }

    @Override
    public void check() {
        all.values().forEach(Shipment::check);
    }

    @Override
    public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
        return find(request).open(find(request)::source);
    }

    @Override
    public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
        return find(request).open(find(request)::sink);
    }

    @Override
    public String toString() {
        return "shipments, " + open + " open";
    }

    private Shipment find(ObjectRequest request) {
        return requireNonNull(all.get(request.key()));
    }

    private void connect() {
        if (!connecting && !client.isCrashed()) {
            connecting = true;
            client.engine().connect(server.address(), SERVICE).whenComplete((opened, _) -> {
                connecting = false;
                session = opened;
                if (opened != null) {
                    opened.whenClosed().thenRun(() -> session = null);
                }
            });
        }
    }

    private void ship(TransferClient blobs) {
        Shipment shipment = new Shipment(run, "object-" + all.size(), run.anyScale(MOST_BYTES) - 1);
        boolean calm = run.calmNanos() >= 0;
        all.put(shipment.key, shipment);
        run.ledger.countUnreported();
        open++;
        CompletionStage<Transfer> started = run.chance(0.7) ? inOneCall(blobs, shipment) : inPhases(blobs, shipment);
        started.thenCompose(transfer -> {
                    if (run.chance(0.2)) {
                        run.fabric.after(Duration.ofNanos(1000L * run.anyScale(5000)), transfer::cancel);
                    }
                    return transfer.result();
                })
                .whenComplete((_, failure) -> {
                    open--;
                    shipment.onResult(failure);
                    completedInCalm |= calm && failure == null;
                });
    }

    private static CompletionStage<Transfer> inOneCall(TransferClient blobs, Shipment shipment) {
        return completedFuture(
                shipment.direction == Direction.PUT
                        ? blobs.put(shipment.key, shipment.source())
                        : blobs.get(shipment.key, shipment.sink()));
    }

    private static CompletionStage<Transfer> inPhases(TransferClient blobs, Shipment shipment) {
        return shipment.direction == Direction.PUT
                ? blobs.preparePut(shipment.key, ByteRange.ALL, shipment.object.length)
                        .thenApply(ticket -> blobs.ready(ticket, shipment.source()))
                : blobs.prepareGet(shipment.key, ByteRange.ALL)
                        .thenApply(ticket -> blobs.ready(ticket, shipment.sink()));
    }
}
