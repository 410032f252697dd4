package io.reverbs.samples.pingpong;

import io.reverbs.samples.plain.Rendezvous;
import io.reverbs.samples.plain.Station;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code reverbs pingpong}. The server sends back what it receives, as that of {@code ibv_rc_pingpong} does. */
@Command(
        name = "pingpong",
        description = "Exchange messages with ibv_rc_pingpong. Needs an RDMA device.",
        showDefaultValues = true)
public final class PingpongCommand implements Callable<Integer> {
    private static final long SEND = 1;
    private static final long RECEIVE = 2;
    private static final int MAX_SIZE = 1 << 30;

    @Mixin
    Rendezvous rendezvous = new Rendezvous();

    @Option(names = "-p", paramLabel = "PORT", description = "The TCP port for exchanging addresses.")
    int port = 18_515;

    @Option(names = "-n", paramLabel = "COUNT", description = "Round trips, the same at both ends.")
    int count = 1000;

    @Option(names = "-S", paramLabel = "SIZE", description = "The bytes in a message, the same at both ends.")
    int size = 4096;

    @Option(names = "-m", paramLabel = "MTU", description = "The path MTU, the same at both ends.")
    int mtu = 1024;

    @Override
    public Integer call() throws IOException {
        InetSocketAddress address = rendezvous.address(port);
        rendezvous.requireWithin("-n", count, 1, Integer.MAX_VALUE);
        rendezvous.requireWithin("-S", size, 1, MAX_SIZE);
        rendezvous.requireWithin("-m", mtu, 256, 4096);
        try (Station station = new Station()) {
            MemoryRegion buffer = station.allocate(size, Access.LOCAL_WRITE);
            ReceiveBatch receive = new ReceiveBatch(1, 1).receive(RECEIVE).scatter(buffer, 0, size);
            station.connection().post(receive);
            Introduction introduction = new Introduction(station.connection(), mtu);
            if (rendezvous.isServer()) {
                introduction.awaitClient(address, at -> rendezvous.say("Listening on " + at));
                echo(station, receive, buffer);
            } else {
                introduction.callServer(address);
                ping(station, receive, buffer);
            }
        }
        rendezvous.say(count + " round trips of " + size + " bytes");
        return 0;
    }

    private void echo(Station station, ReceiveBatch receive, MemoryRegion buffer) {
        SendBatch send = sendOf(buffer);
        for (int round = 0; round < count; round++) {
            station.awaitCompletion(RECEIVE);
            station.connection().post(receive);
            station.connection().post(send);
            station.awaitCompletion(SEND);
        }
    }

    private void ping(Station station, ReceiveBatch receive, MemoryRegion echoed) {
        MemoryRegion message = station.allocate(size, 0);
        SendBatch send = sendOf(message);
        for (int round = 0; round < count; round++) {
            message.memory().fill((byte) (round + 1));
            station.connection().post(send);
            station.awaitCompletion(SEND);
            if (station.awaitCompletion(RECEIVE) != size || echoed.memory().mismatch(message.memory()) >= 0) {
                throw new IllegalStateException("message " + round + " came back changed");
            }
            station.connection().post(receive);
        }
    }

    private SendBatch sendOf(MemoryRegion region) {
        return new SendBatch(1, 1).send(SEND).local(region, 0, size).flag(SendBatch.SIGNALLED);
    }
}
