package io.reverbs.samples.rping;

import io.reverbs.samples.plain.Station;
import io.reverbs.samples.rping.Adverts.Advert;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.cm.ConnectSpec;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** Offers text for the server to read, then room for the server to write it back. */
final class RpingClient {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

    private final Adverts adverts;
    private final MemoryRegion source;
    private final MemoryRegion sink;

    RpingClient(Station station, InetSocketAddress server, int size) {
        adverts = new Adverts(station);
        source = station.allocate(size, Access.REMOTE_READ);
        sink = station.allocate(size, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        Station.await(station.connection().connect(ConnectSpec.to(server, CONNECT_TIMEOUT)));
    }

    /** Returns whether the text came back as it went. */
    boolean ping(long number) {
        fill(source.memory(), number);
        for (MemoryRegion offered : List.of(source, sink)) {
            adverts.send(Advert.of(offered));
            adverts.receive();
        }
        return source.memory().mismatch(sink.memory()) < 0;
    }

    /** A C string, since the server writes back only as far as the first zero. */
    private static void fill(MemorySegment memory, long number) {
        StringBuilder text = new StringBuilder("rdma-ping-" + number + ": ");
        int length = (int) memory.byteSize() - 1;
        for (long i = number; text.length() < length; i++) {
            text.append((char) ('A' + i % ('z' - 'A' + 1)));
        }
        memory.setString(0, text.substring(0, length));
    }
}
