package io.reverbs.samples.store.cli;

import io.reverbs.samples.store.StoreClient;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;

/** {@code reverbs ls}. */
@Command(name = "ls", description = "List the blobs: digest, size in bytes, and how many of the nodes have each.")
public final class ListCommand extends ClientCommand {
    @Override
    void run(StoreClient client) throws IOException, InterruptedException {
        for (StoreClient.Listed entry : client.list()) {
            System.out.printf(
                    Locale.ROOT,
                    "%s %12d %d%n",
                    entry.blob().digest(),
                    entry.blob().size(),
                    entry.copies());
        }
    }
}
