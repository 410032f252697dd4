package io.reverbs.samples.store.cli;

import io.reverbs.samples.store.StoreConfig;
import io.reverbs.samples.store.StoreNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code reverbs node}. */
@Command(name = "node", description = "Run a node of the blob store, until Ctrl-C or SIGTERM.")
public final class NodeCommand implements Callable<Integer> {
    @Option(
            names = "--config",
            required = true,
            paramLabel = "FILE",
            description = "Such as samples/cluster/node1.conf.")
    Path config = Path.of("");

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "This node's folder, made if missing.")
    Path data = Path.of("");

    @Override
    public Integer call() throws IOException {
        try (StoreNode node = StoreNode.start(StoreConfig.read(config), data)) {
            node.awaitStop();
        }
        return 0;
    }
}
