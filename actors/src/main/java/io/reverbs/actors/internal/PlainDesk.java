package io.reverbs.actors.internal;

import static java.util.Objects.requireNonNull;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.plain.PlainHome;
import io.reverbs.actors.internal.plain.Site;
import io.reverbs.actors.plain.PlainConnection;
import io.reverbs.actors.plain.PlainConnections;
import io.reverbs.actors.plain.PlainSpec;
import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Finds plain connections a place on the device that is open now. */
final class PlainDesk implements PlainConnections {
    private final EngineContext engine;
    private final DeviceKeeper keeper;
    private final Consumer<EngineActor.Command> engineActor;

    PlainDesk(EngineContext engine, DeviceKeeper keeper, Consumer<EngineActor.Command> engineActor) {
        this.engine = engine;
        this.keeper = keeper;
        this.engineActor = engineActor;
    }

    @Override
    public CompletionStage<PlainConnection> open(PlainSpec spec) {
        requireNonNull(spec);
        return withDevice((device, opened) -> {
            engine.admission.queuePairs().takeUnowned(1);
            Seat seat = Collections.min(device.seats, Comparator.comparingInt(candidate -> candidate.load.get()));
            seat.load.incrementAndGet();
            // The main loop also starts the device's close, so this reaches the seat first.
            seat.loop.execute(() -> settle(device, seat, spec, opened));
        });
    }

    @Override
    public CompletionStage<Acceptor> listen(
            InetSocketAddress address, int backlog, Consumer<ConnectionRequest> requests) {
        Loop loop = engine.mainLoop();
        Duration timeout = engine.settings.session().connectTimeout();
        Consumer<ConnectionRequest> handOver = request -> loop.callBack(() -> offer(request, requests));
        return withDevice((device, listening) -> loop.offload(
                () -> device.pairings.manager().listen(address, backlog, timeout, handOver),
                acceptor -> loop.callBack(() -> {
                    if (!listening.complete(acceptor)) {
                        acceptor.close(); // The caller has cancelled.
                    }
                }),
                failure -> loop.callBack(() -> listening.completeExceptionally(failure))));
    }

    private void settle(OpenDevice device, Seat seat, PlainSpec spec, CompletableFuture<PlainConnection> opened) {
        Site site = new Site(seat.loop, device.device, seat.channel, device.pairings, engine.settings);
        PlainHome home = new PlainHome(site, opened, released -> {
            engine.admission.queuePairs().giveUnowned(1);
            seat.load.decrementAndGet();
            seat.plain.remove(released);
            seat.onReleased();
        });
        seat.plain.add(home);
        home.start(spec, behavior -> engineActor.accept(new EngineActor.SpawnPlain(behavior, seat.index)));
    }

    private void offer(ConnectionRequest request, Consumer<ConnectionRequest> requests) {
        try {
            requests.accept(request);
        } catch (RuntimeException failure) {
            engine.log.warn("Handling the connection request of " + request.remoteAddress() + " failed", failure);
            try {
                request.reject(PrivateData.NONE);
            } catch (IllegalStateException answeredAlready) {
                // The handler's own answer stands.
            }
        }
    }

    /** Runs {@code action} on the main loop. */
    private <T> CompletionStage<T> withDevice(BiConsumer<OpenDevice, CompletableFuture<T>> action) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Loop loop = engine.mainLoop();
        loop.execute(() -> {
            try {
                OpenDevice device = keeper.device();
                if (device == null) {
                    throw OperationException.refused(
                            Cause.DEVICE_FAILED, "this engine has stopped, or its device is not open again yet");
                }
                action.accept(device, result);
            } catch (OperationException refusal) {
                loop.callBack(() -> result.completeExceptionally(refusal));
            }
        });
        return result;
    }
}
