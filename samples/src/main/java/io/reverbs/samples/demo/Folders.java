package io.reverbs.samples.demo;

import io.reverbs.samples.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Removes scratch folders. */
final class Folders {
    private Folders() {}

    /** Others may be writing in it or deleting it too, so this goes round until it is gone. */
    static void delete(Path folder) throws IOException {
        while (Files.exists(folder)) {
            try (Stream<Path> tree = Files.walk(folder)) {
                for (Path path : tree.toList().reversed()) {
                    Files.deleteIfExists(path);
                }
            } catch (IOException | UncheckedIOException failure) {
                Throwable cause = Failures.unwrap(failure);
                if (!(cause instanceof NoSuchFileException || cause instanceof DirectoryNotEmptyException)) {
                    throw failure;
                }
            }
        }
    }
}
