package io.reverbs.samples.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.Gson;
import io.reverbs.samples.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class DemoTest {
    @TempDir
    Path folder;

    @Test
    void aSmallOddTreeComesBackThroughThreeRebuildsAndAKill() throws IOException {
        Path input = Files.createDirectory(folder.resolve("in put"));
        Files.createDirectories(input.resolve("deep/er/empty"));
        Files.writeString(input.resolve("deep/er/a b"), "text");
        Files.createFile(input.resolve("nothing"));
        Files.createSymbolicLink(input.resolve("link"), Path.of("deep/er/a b"));
        Files.createSymbolicLink(input.resolve("loop"), Path.of("."));
        Path output = folder.resolve("out");

        String story = Run.of("demo", "--provider=SOFT", "--json", "--input", input, "--output", output)
                .text();

        Demo.Result result = new Gson().fromJson(story.lines().toList().getLast(), Demo.Result.class);
        assertThat(result).isEqualTo(new Demo.Result("soft", 3, 3, 8, result.rebuilds(), 0));
        assertThat(result.rebuilds()).isGreaterThanOrEqualTo(3);
        assertThat(story).contains("failed, class", "rebuilt as generation", "Killing node 1", "Node 1 is back");
        assertThat(output.resolve("deep/er/a b")).hasContent("text");
        assertThat(output.resolve("link")).hasContent("text");
        assertThat(output.resolve("nothing")).isEmptyFile();
        assertThat(output.resolve("deep/er/empty")).isEmptyDirectory();
        assertThat(output.resolve("loop")).isSymbolicLink();
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void theInputIsNeverWrittenTo() throws IOException {
        Files.createDirectories(folder.resolve("in/in"));
        Tree tree = Tree.scan(folder.resolve("in"));
        for (String output : List.of("in", "in/new", ".")) {
            assertThatThrownBy(() -> tree.layOut(folder.resolve(output))).hasMessageContaining("inside the input");
        }
    }
}
