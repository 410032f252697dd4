package io.reverbs.samples.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.samples.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreConfigTest {
    @TempDir
    Path folder;

    @Test
    void theDefaultIsTheClusterOfTheThreeFiles() throws IOException {
        for (int node = 1; node <= 3; node++) {
            assertThat(StoreConfig.read(Path.of("cluster/node" + node + ".conf"))
                            .nodes())
                    .hasSize(3)
                    .isEqualTo(StoreConfig.local().nodes());
        }
    }

    @Test
    void aFileSavedOnWindowsUnderAnyNameIsRead() throws IOException {
        String text = "\uFEFF" + Files.readString(Path.of("cluster/node1.conf")).replace("\n", "\r\n");
        Path file = Files.writeString(folder.resolve("my node.conf.txt"), text);
        assertThat(StoreConfig.read(file).nodes()).isEqualTo(StoreConfig.local().nodes());
    }

    @Test
    void mistakesAreNamed() throws IOException {
        Path file = folder.resolve("node.conf");
        Run.of("ls", "--config", file).assertRefused("node.conf", "no such file");
        Files.writeString(file, "store.nodes = [\"a:1\", \"a:1\"]");
        Run.of("ls", "--config", file).assertRefused("node.conf", "must list 2");
        Files.writeString(file, "store.nodes = [a, b]");
        Run.of("ls", "--config", file).assertRefused("'a'", "host:port");
    }
}
