package io.reverbs.samples.rping;

import io.reverbs.samples.plain.Rendezvous;
import io.reverbs.samples.plain.Station;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code reverbs rping}. Its options mean what those of rdma-core's {@code rping} do. */
@Command(
        name = "rping",
        description = "Ping, or serve, rdma-core's rping. Needs an RDMA device.",
        showDefaultValues = true)
public final class RpingCommand implements Runnable {
    private static final int MIN_SIZE = 23;
    private static final int MAX_SIZE = 65_535;

    @Mixin
    Rendezvous rendezvous = new Rendezvous();

    @Option(names = "-p", paramLabel = "PORT", description = "The server's rdma_cm port.")
    int port = 7174;

    @Option(names = "-C", paramLabel = "COUNT", description = "The client's number of pings; 0 goes on for ever.")
    int count;

    @Option(names = "-S", paramLabel = "SIZE", description = "The bytes in a ping.")
    int size = 64;

    @Option(names = "-V", description = "Make the client check what comes back.")
    boolean validate;

    @Override
    public void run() {
        InetSocketAddress address = rendezvous.address(port);
        rendezvous.requireWithin("-C", count, 0, Integer.MAX_VALUE);
        rendezvous.requireWithin("-S", size, MIN_SIZE, MAX_SIZE);
        try (Station station = new Station()) {
            if (rendezvous.isServer()) {
                RpingServer server =
                        new RpingServer(station, address, size, at -> rendezvous.say("Listening on " + at));
                rendezvous.say("Served " + server.serve() + " pings");
            } else {
                ping(new RpingClient(station, address, size));
                rendezvous.say(count + " pings of " + size + " bytes" + (validate ? ", all valid" : ""));
            }
        }
    }

    private void ping(RpingClient client) {
        for (long number = 0; count == 0 || number < count; number++) {
            if (!client.ping(number) && validate) {
                throw new IllegalStateException("data mismatch in ping " + number);
            }
        }
    }
}
