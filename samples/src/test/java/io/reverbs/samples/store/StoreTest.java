package io.reverbs.samples.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.samples.Run;
import io.reverbs.samples.demo.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The commands against nodes in this JVM. The cluster forms without its first node. */
@Timeout(300)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoreTest {
    private final Map<Integer, StoreNode> nodes = new HashMap<>();
    private final Random random = new Random(7);
    private LocalCluster cluster;
    private StoreClient client;

    @TempDir
    Path folder;

    @BeforeAll
    void startWithoutTheFirstNode() throws Exception {
        cluster = new LocalCluster("reverbs.provider = soft");
        // It leaves the first node out, so that no command waits for it.
        Files.writeString(
                cluster.scratch().resolve("client.conf"),
                "include \"node2.conf\"\nstore.nodes = [\"%s\", \"%s\"]"
                        .formatted(cluster.address(2), cluster.address(3)));
        start(2);
        start(3);
        client = new StoreClient(StoreConfig.read(cluster.scratch().resolve("client.conf")));
        await(report -> report.nodesUp() == 2);
    }

    @AfterAll
    void stop() throws IOException {
        client.close();
        for (StoreNode node : nodes.values()) {
            node.close();
        }
        cluster.close();
    }

    @Test
    void theCommandsStoreListAndReadBack() throws IOException {
        Path file = Files.write(folder.resolve("@a file's \"$name\""), bytes(700_000));
        String digest = Run.of("put", config(), file).text();
        assertThat(digest).isEqualTo(Digest.of(file).hex());
        assertThat(replica(2, digest)).hasSameBinaryContentAs(file);
        assertThat(replica(3, digest)).hasSameBinaryContentAs(file);

        Run.of("get", config(), digest.toUpperCase(Locale.ROOT), folder.resolve("the copy"))
                .text();
        assertThat(folder.resolve("the copy")).hasSameBinaryContentAs(file);
        assertThat(Run.of("ls", config()).text()).containsPattern(digest + " +700000 2");
        assertThat(Run.of("status", config()).text()).contains("generation 0", "registered", "2 nodes are up");
    }

    @Test
    void aDashIsAStandardStream() {
        byte[] blob = bytes(300_000);
        String digest = Run.withInput(blob, "put", config(), "-").text();
        assertThat(Run.of("get", config(), digest, "-").output().toArray()).isEqualTo(blob);
    }

    @Test
    void aMissingBlobLeavesTheOldFile() throws IOException {
        Path file = Files.writeString(folder.resolve("kept"), "old");
        Run.of("get", config(), "0".repeat(64), file).assertRefused("not found");
        Run.of("get", config(), "abc", file).assertRefused("64 hexadecimal digits");
        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("kept");
    }

    @Test
    void aDamagedReplicaIsPassedOverAndRepaired() throws Exception {
        Path file = Files.write(folder.resolve("blob"), bytes(100_000));
        Digest digest = client.put(file);
        Map<Integer, byte[]> damage = Map.of(2, bytes(100_000), 3, bytes(100_000));
        for (var entry : damage.entrySet()) {
            Files.write(replica(entry.getKey(), digest), entry.getValue());
        }
        Path copy = folder.resolve("copy");

        // A read goes to whichever node answers first, so both are damaged until the first try shows which that is.
        client.get(digest, () -> {
            try {
                if (Files.exists(copy)) {
                    int untried = Files.mismatch(copy, replica(2, digest)) < 0 ? 3 : 2;
                    Files.write(replica(untried, digest), Files.readAllBytes(file));
                }
                return Sinks.overwriting(copy);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });

        assertThat(copy).hasSameBinaryContentAs(file);
        await(_ -> Files.mismatch(replica(2, digest), file) < 0 && Files.mismatch(replica(3, digest), file) < 0);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "it needs /dev/full")
    void aFullDiskAtTheClientIsNamed() throws Exception {
        Digest digest = client.put(Files.write(folder.resolve("blob"), bytes(2_000_000)));
        assertThatThrownBy(() -> client.get(digest, () -> Sinks.overwriting(Path.of("/dev/full"))))
                .hasMessageStartingWith("cannot write the blob");
    }

    @Test
    void oneCopyIsNotAcknowledged() throws Exception {
        Path file = Files.write(folder.resolve("blob"), bytes(1000));
        // A folder in the blob's place makes the rename fail, also for root.
        Files.createDirectories(replica(3, Digest.of(file)).resolve("obstacle"));
        Run refused = Run.of("put", config(), file);
        refused.assertRefused("not stored", cluster.address(3));
        assertThat(refused.output().size()).isZero();
    }

    private String config() {
        return "--config=" + cluster.scratch().resolve("client.conf");
    }

    private Path replica(int node, Object digest) {
        return cluster.data(node).resolve("blobs").resolve(digest.toString());
    }

    private void start(int node) throws IOException {
        nodes.put(node, StoreNode.start(StoreConfig.read(cluster.configuration(node)), cluster.data(node)));
    }

    private byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    private interface Condition {
        boolean holds(StoreClient.Report report) throws IOException;
    }

    /** Each check is a round trip to the nodes, which paces the loop. The class's timeout bounds it. */
    private void await(Condition condition) throws IOException, InterruptedException {
        StoreClient.Report report;
        do {
            report = client.status();
        } while (!condition.holds(report));
    }
}
