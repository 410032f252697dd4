package io.reverbs.samples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.samples.store.Digest;
import io.reverbs.samples.store.Sinks;
import io.reverbs.samples.store.StoreClient;
import io.reverbs.samples.store.StoreConfig;
import io.reverbs.samples.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "kills", matches = "\\d+", disabledReason = "it takes minutes; set -Dkills=20")
@Timeout(3600)
class CrashTest {
    private static final int WRITERS = 3;
    private static final int MAX_BLOB = 256 * 1024;

    private final Set<Digest> acknowledged = ConcurrentHashMap.newKeySet();
    private final Semaphore puts = new Semaphore(0);
    private final List<String> refused = Collections.synchronizedList(new ArrayList<>());
    private volatile boolean writing = true;

    @TempDir
    Path folder;

    @Test
    void killingNodesUnderPutsLosesNoAcknowledgedBlob() throws Exception {
        int kills = Integer.getInteger("kills");
        try (LocalCluster cluster = new LocalCluster("reverbs.provider = soft");
                StoreClient client = new StoreClient(StoreConfig.read(cluster.configuration(1)));
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int node = 1; node <= LocalCluster.NODES; node++) {
                cluster.start(node);
                cluster.awaitStart(node);
            }
            List<Future<?>> writers = new ArrayList<>();
            IntStream.range(0, WRITERS).forEach(seed -> writers.add(threads.submit(() -> write(client, seed))));
            try {
                Random random = new Random(1);
                for (int kill = 0; kill < kills; kill++) {
                    awaitMorePuts();
                    int victim = 1 + random.nextInt(LocalCluster.NODES);
                    cluster.kill(victim);
                    awaitMorePuts();
                    assertOnTwoDisks(cluster);
                    cluster.start(victim);
                    cluster.awaitStart(victim);
                }
            } finally {
                writing = false;
            }
            for (Future<?> writer : writers) {
                writer.get();
            }
            for (Digest digest : acknowledged) {
                Path copy = folder.resolve("copy");
                client.get(digest, () -> Sinks.overwriting(copy));
                assertThat(Digest.of(copy)).isEqualTo(digest);
            }
            System.out.printf(
                    "%d kills: %d blobs acknowledged and read back, %d puts refused%n",
                    kills, acknowledged.size(), refused.size());
            assertThat(refused).isEmpty();
        }
    }

    private Void write(StoreClient client, int seed) throws IOException, InterruptedException {
        Random random = new Random(seed);
        while (writing) {
            byte[] blob = new byte[random.nextInt(MAX_BLOB)];
            random.nextBytes(blob);
            Path file = Files.write(folder.resolve("blob" + seed), blob);
            try {
                acknowledged.add(client.put(file));
                puts.release();
            } catch (StoreException failure) {
                refused.add(failure.getMessage());
            }
        }
        return null;
    }

    private void awaitMorePuts() throws InterruptedException {
        puts.drainPermits();
        puts.acquire(30);
    }

    private void assertOnTwoDisks(LocalCluster cluster) {
        for (Digest digest : acknowledged) {
            assertThat(IntStream.rangeClosed(1, LocalCluster.NODES)
                            .filter(node -> Files.exists(cluster.data(node).resolve("blobs/" + digest))))
                    .as("the nodes that have %s", digest)
                    .hasSizeGreaterThanOrEqualTo(StoreConfig.COPIES);
        }
    }
}
