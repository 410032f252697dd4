package io.reverbs.samples.demo;

import com.google.gson.Gson;
import com.typesafe.config.ConfigUtil;
import io.reverbs.engine.EngineAddress;
import io.reverbs.samples.Logs;
import io.reverbs.samples.Progress;
import io.reverbs.samples.store.StoreClient;
import io.reverbs.samples.store.StoreConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code reverbs demo}. */
@Command(
        name = "demo",
        description = "Store files on three JVMs while queue pairs are broken and a node is killed, then read them back"
                + " and compare.")
public final class DemoCommand implements Callable<Integer> {
    private static final int GENERATED_MIB = 16;

    @Option(
            names = "--input",
            paramLabel = "DIR",
            description = "The files to store. Default: 48 MiB of generated data.")
    @Nullable
    Path input;

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "Where they are read back to, replacing files of the same name. Default: a scratch folder.")
    @Nullable
    Path output;

    @Option(names = "--provider", paramLabel = "auto|ibverbs|soft", description = "Default: auto.")
    String provider = "auto";

    @Option(names = "--pairing", paramLabel = "auto|direct|rdma-cm", description = "Default: auto.")
    String pairing = "auto";

    @Option(names = "--json", description = "End with one line of JSON.")
    boolean json;

    private volatile @Nullable Demo running;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logs.silence();
        String settings = "reverbs { provider = %s, pairing = %s }"
                .formatted(ConfigUtil.quoteString(provider), ConfigUtil.quoteString(pairing));
        Demo.Result result;
        try (LocalCluster cluster = new LocalCluster(settings);
                Progress progress = new Progress(
                        () -> Optional.ofNullable(running).map(Demo::progress).orElse(""))) {
            result = run(cluster, new Timeline(progress::println, node -> nameOf(node, cluster)));
        }
        System.out.printf(
                Locale.ROOT,
                "%s: %d files, %s, %d rebuilds, %d mismatches%n",
                result.mismatches() == 0 ? "Every byte arrived" : "FAILED",
                result.files(),
                Progress.bytes(result.bytes()),
                result.rebuilds(),
                result.mismatches());
        if (json) {
            System.out.println(new Gson().toJson(result));
        }
        return result.mismatches() == 0 ? 0 : 1;
    }

    private Demo.Result run(LocalCluster cluster, Timeline timeline) throws IOException, InterruptedException {
        // The nodes come first: they are what removes the scratch folder if this JVM is killed.
        for (int node = 1; node <= LocalCluster.NODES; node++) {
            cluster.start(node);
            timeline.say("Starting node " + node + " on " + cluster.address(node));
        }
        StoreConfig config = StoreConfig.read(cluster.configuration(1));
        Tree tree = input == null ? Tree.generate(cluster.scratch().resolve("input"), GENERATED_MIB) : Tree.scan(input);
        tree.skipped().forEach(path -> timeline.say("Skipping " + path + ", which is not a file"));
        Path copies = output == null ? cluster.scratch().resolve("output") : output;
        tree.layOut(copies);
        try (StoreClient client = new StoreClient(config);
                var _ = client.engine().watch(timeline::record)) {
            for (int node = 1; node <= LocalCluster.NODES; node++) {
                cluster.awaitStart(node);
            }
            Demo demo = new Demo(cluster, client, timeline);
            running = demo;
            return demo.run(tree, copies);
        }
    }

    private static String nameOf(EngineAddress address, LocalCluster cluster) {
        return IntStream.rangeClosed(1, LocalCluster.NODES)
                .filter(node -> cluster.address(node).equals(StoreConfig.nameOf(address)))
                .mapToObj(node -> "node " + node)
                .findAny()
                .orElseThrow();
    }
}
