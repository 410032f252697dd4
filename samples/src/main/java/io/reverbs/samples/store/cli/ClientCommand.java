package io.reverbs.samples.store.cli;

import io.reverbs.actors.transfer.Transfer;
import io.reverbs.samples.Logs;
import io.reverbs.samples.Progress;
import io.reverbs.samples.store.StoreClient;
import io.reverbs.samples.store.StoreConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the commands that talk to a cluster share. */
abstract class ClientCommand implements Callable<Integer> {
    static final String STANDARD_STREAM = "-";

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The configuration of any node of the cluster. Default: the three nodes of samples/cluster.")
    @Nullable
    Path config;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        Logs.silence();
        check();
        try (StoreClient client = new StoreClient(config == null ? StoreConfig.local() : StoreConfig.read(config))) {
            Thread onInterrupt = new Thread(client::close);
            Runtime.getRuntime().addShutdownHook(onInterrupt);
            try {
                run(client);
            } finally {
                forget(onInterrupt);
            }
        }
        if (System.out.checkError()) {
            throw new IOException("cannot write to standard output");
        }
        return 0;
    }

    /** Refuses bad arguments before anything is started. */
    void check() throws IOException {}

    abstract void run(StoreClient client) throws IOException, InterruptedException;

    static Progress showProgress(StoreClient client) {
        return new Progress(() -> client.running().stream()
                .map(StoreClient.Running::transfer)
                .filter(transfer -> transfer.length() > 0)
                .max(Comparator.comparingLong(Transfer::bytes))
                .map(transfer -> Progress.of(transfer.bytes(), transfer.length()))
                .orElse(""));
    }

    /** Holds a stream that must be read twice, or checked before it is shown. It goes when the JVM does. */
    static Path spool() throws IOException {
        Path file = Files.createTempFile("reverbs-", ".spool");
        file.toFile().deleteOnExit();
        return file;
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            // The hook is running, and closing twice is harmless.
        }
    }
}
