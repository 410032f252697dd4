package io.reverbs.samples.rping;

import io.reverbs.samples.plain.Station;
import io.reverbs.samples.rping.Adverts.Advert;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.cm.PrivateData;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Reads the text that its client offers, and writes it back to where the client says. */
final class RpingServer {
    private final Station station;
    private final Adverts adverts;
    private final MemoryRegion text;
    private final SendBatch batch = new SendBatch(1, 1);

    /** Waits for a client. */
    RpingServer(Station station, InetSocketAddress address, int size, Consumer<InetSocketAddress> listening) {
        this.station = station;
        adverts = new Adverts(station);
        // An iWARP read lands as the peer's write.
        text = station.allocate(size, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        CompletableFuture<ConnectionRequest> first = new CompletableFuture<>();
        try (Acceptor acceptor = Station.await(station.connections().listen(address, 1, request -> {
            if (!first.complete(request)) {
                request.reject(PrivateData.NONE);
            }
        }))) {
            acceptor.whenClosed()
                    .whenComplete((_, failure) -> first.completeExceptionally(
                            new IllegalStateException("the listener was closed before a client came", failure)));
            listening.accept(acceptor.localAddress());
            Station.await(station.connection().accept(Station.await(first), PrivateData.NONE));
        }
    }

    /** Returns the number of pings, once the client has disconnected. */
    long serve() {
        long pings = 0;
        try {
            while (true) {
                Advert source = adverts.receive();
                if (source.size() < 1 || source.size() > text.memory().byteSize()) {
                    throw new IllegalStateException("the client's pings have " + Integer.toUnsignedLong(source.size())
                            + " bytes, and this server takes 1 to "
                            + text.memory().byteSize() + "; give both the same -S");
                }
                run(batch.read(Adverts.OTHER, source.address(), source.key()), source.size());
                adverts.send(Advert.GO_ON);

                Advert sink = adverts.receive();
                run(batch.write(Adverts.OTHER, sink.address(), sink.key()), lengthWithZero(source.size()));
                pings++;
                adverts.send(Advert.GO_ON);
            }
        } catch (ConnectionException end) {
            if (end.reason() != Reason.DISCONNECTED) {
                throw end;
            }
            return pings;
        }
    }

    private void run(SendBatch started, int length) {
        station.connection().post(started.local(text, 0, length).flag(SendBatch.SIGNALLED));
        started.clear();
        station.awaitCompletion(Adverts.OTHER);
    }

    private int lengthWithZero(int most) {
        int length = 1;
        while (length < most && text.memory().get(ValueLayout.JAVA_BYTE, length - 1) != 0) {
            length++;
        }
        return length;
    }
}
