package io.reverbs.samples.parameters;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorSystem;
import picocli.CommandLine.Command;

/** Several clients fetch random rows at once, and the server's counters must add up to what they fetched. */
@Command(name = "parameters", description = "Fetch rows of a table by one-sided reads, and count them with atomics.")
public final class ParameterTable implements Runnable {
    private static final int ROWS = 1024;
    private static final int WIDTH = 64;
    private static final int CLIENTS = 4;
    private static final int BATCHES = 20;
    private static final int BATCH = 32;

    @Override
    public void run() {
        float[] values = new float[ROWS * WIDTH];
        IntStream.range(0, values.length).forEach(i -> values[i] = i);

        Config config = ConfigFactory.load("io/reverbs/samples/loopback");
        ActorSystem serverSystem = ActorSystem.create("server", config);
        ActorSystem clientSystem = ActorSystem.create("clients", config);
        try {
            Engine server = Reverbs.get(serverSystem).engine();
            Engine clients = Reverbs.get(clientSystem).engine();
            try (TableServer table = new TableServer(server, values, WIDTH)) {
                Runnable client = () -> train(TableClient.connect(clients, server.address()));
                Stream.generate(() -> CompletableFuture.runAsync(client, Thread::startVirtualThread))
                        .limit(CLIENTS)
                        .toList()
                        .forEach(CompletableFuture::join);
                long counted =
                        IntStream.range(0, ROWS).mapToLong(table::fetches).sum();
                System.out.printf(
                        "%d clients fetched %d rows; the server's counters add up to %d%n",
                        CLIENTS, CLIENTS * BATCHES * BATCH, counted);
            }
        } finally {
            clientSystem.terminate();
            serverSystem.terminate();
        }
    }

    private static void train(TableClient table) {
        for (int batch = 0; batch < BATCHES; batch++) {
            int[] wanted = ThreadLocalRandom.current().ints(BATCH, 0, ROWS).toArray();
            float[] fetched = table.fetch(wanted);
            for (int i = 0; i < fetched.length; i++) {
                if (fetched[i] != wanted[i / WIDTH] * WIDTH + i % WIDTH) {
                    throw new IllegalStateException("row " + wanted[i / WIDTH] + " arrived with other values");
                }
            }
        }
    }
}
