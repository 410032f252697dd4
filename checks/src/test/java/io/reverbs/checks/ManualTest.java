package io.reverbs.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual to the code, as {@code docs/contributing.md} describes. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");
    private static final Pattern ELISION = Pattern.compile("(?m)^ *// \\.\\.\\.$");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)\\s]+))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    @Test
    void everyJavaExampleIsAnExcerptOfCodeThatTheBuildRuns() {
        List<String> sources = Stream.concat(
                        files(ROOT, 1).map(module -> module.resolve("src/test/java")),
                        Stream.of(ROOT.resolve("samples/src/main/java")))
                .filter(Files::isDirectory)
                .flatMap(folder -> files(folder, Integer.MAX_VALUE))
                .filter(Files::isRegularFile)
                .map(file -> squeeze(read(file)))
                .toList();
        List<String> strays = new ArrayList<>();
        for (Path page : pages()) {
            JAVA_BLOCK
                    .matcher(read(page))
                    .results()
                    .map(block -> block.group(1))
                    .filter(block -> sources.stream().noneMatch(source -> isExcerpt(block, source)))
                    .forEach(block -> strays.add(page + ":\n" + block));
        }
        assertThat(strays).as("examples that no test holds").isEmpty();
    }

    @Test
    void anExampleThatHasDriftedIsNoExcerpt() {
        String source = squeeze("one();\n    two(1,\n 2);\nthree();");
        assertThat(isExcerpt("one();\ntwo(1, 2);", source)).isTrue();
        assertThat(isExcerpt("one();\n// ...\nthree();", source)).isTrue();
        assertThat(isExcerpt("one();\nthree();", source)).isFalse();
        assertThat(isExcerpt("three();\n// ...\none();", source)).isFalse();
    }

    @Test
    void everyLinkLeadsSomewhere() {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            LINK.matcher(read(page)).results().forEach(link -> {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page + ": " + link.group());
                }
            });
        }
        assertThat(broken).as("broken links").isEmpty();
    }

    private static boolean isExcerpt(String block, String source) {
        int position = 0;
        for (String part : ELISION.splitAsStream(block).map(ManualTest::squeeze).toList()) {
            int start = source.indexOf(part, position);
            if (start < 0) {
                return false;
            }
            position = start + part.length();
        }
        return true;
    }

    private static List<String> anchors(Path page) {
        return HEADING.matcher(read(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<Path> pages() {
        return Stream.concat(files(ROOT, 1), files(ROOT.resolve("docs"), 1))
                .filter(file -> file.toString().endsWith(".md"))
                .toList();
    }

    private static String squeeze(String code) {
        return code.replaceAll("\\s+", "");
    }

    private static Stream<Path> files(Path folder, int depth) {
        try (Stream<Path> files = Files.walk(folder, depth)) {
            return files.sorted().toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
