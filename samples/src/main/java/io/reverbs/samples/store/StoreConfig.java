package io.reverbs.samples.store;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * A node's configuration, which serves its clients too.
 *
 * @param nodes the whole cluster, sorted
 */
public record StoreConfig(Config config, List<EngineAddress> nodes) {
    /** How many nodes must have a blob before its put is acknowledged. */
    public static final int COPIES = 2;

    static final String SYSTEM = "store";

    /** The three nodes of {@code samples/cluster}. */
    public static StoreConfig local() {
        return of(ConfigFactory.parseResources(StoreConfig.class, "cluster/node1.conf"));
    }

    public static StoreConfig read(Path file) throws IOException {
        if (!Files.exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        var options = ConfigParseOptions.defaults().setAllowMissing(false).setSyntax(ConfigSyntax.CONF);
        return of(ConfigFactory.parseFile(file.toAbsolutePath().toFile(), options));
    }

    public static StoreConfig of(Config own) {
        Config config =
                ConfigFactory.load(own.withFallback(ConfigFactory.parseResources(StoreConfig.class, "defaults.conf")));
        String engine = ReverbsSettings.create(config).name();
        String origin = own.origin().description();
        List<String> listed = config.hasPath("store.nodes") ? config.getStringList("store.nodes") : List.of();
        List<EngineAddress> nodes = listed.stream()
                .map(node -> address(node.strip(), engine, origin))
                .distinct()
                .sorted()
                .toList();
        if (nodes.size() < COPIES) {
            throw new IllegalArgumentException(origin + ": store.nodes must list " + COPIES
                    + " nodes or more, as in [\"10.0.0.1:17351\", \"10.0.0.2:17351\"]");
        }
        return new StoreConfig(config, nodes);
    }

    /** {@code host:port}, as in {@code store.nodes}. */
    public static String nameOf(EngineAddress node) {
        return node.system().substring(node.system().indexOf('@') + 1);
    }

    static EngineAddress addressOf(String node, String engine) {
        return new EngineAddress("pekko://" + SYSTEM + "@" + node, engine);
    }

    /** A client is no member of the cluster, and leaves the node's ports to the node. */
    Config forClient() {
        return ConfigFactory.parseString("""
                pekko.actor.provider = remote
                pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
                pekko.remote.artery { canonical.port = 0, bind.port = "" }
                reverbs { soft.port = 0, ibverbs.rdma-cm-port = 0 }
                """).withFallback(config);
    }

    private static EngineAddress address(String node, String engine, String origin) {
        try {
            return addressOf(node, engine);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(origin + ": '" + node + "' in store.nodes is not host:port", e);
        }
    }
}
