package io.reverbs.samples.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The demo's input. A link to a file counts as that file. Other links are copied as links, and never followed.
 *
 * @param files with the rest, relative to {@code root}
 * @param skipped pipes, sockets and devices
 */
record Tree(Path root, List<Path> folders, List<Path> files, List<Path> links, List<Path> skipped, long bytes) {
    private static final int MIB = 1 << 20;

    static Tree scan(Path folder) throws IOException {
        Path root = folder.toRealPath();
        if (!Files.isDirectory(root)) {
            throw new IOException(folder + " is not a folder");
        }
        List<Path> folders = new ArrayList<>();
        List<Path> files = new ArrayList<>();
        List<Path> links = new ArrayList<>();
        List<Path> skipped = new ArrayList<>();
        long bytes = 0;
        try (Stream<Path> all = Files.walk(root)) {
            for (Path path : all.sorted().toList()) {
                Path relative = root.relativize(path);
                if (Files.isRegularFile(path)) {
                    files.add(relative);
                    bytes += Files.size(path);
                } else if (Files.isSymbolicLink(path)) {
                    links.add(relative);
                } else {
                    (Files.isDirectory(path) ? folders : skipped).add(relative);
                }
            }
        }
        return new Tree(root, folders, files, links, skipped, bytes);
    }

    /** Random files, from empty to {@code largestMib}, each two thirds of the last. */
    static Tree generate(Path folder, int largestMib) throws IOException {
        SplittableRandom random = new SplittableRandom();
        Files.createDirectory(folder);
        for (int size = largestMib * MIB; ; size = size * 2 / 3) {
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            Files.write(folder.resolve(size + ".bin"), bytes);
            if (size == 0) {
                return scan(folder);
            }
        }
    }

    /** Makes the folders and the links under {@code output}, unless that would write into the input. */
    void layOut(Path output) throws IOException {
        for (Path folder : folders) {
            Path target = output.resolve(folder);
            if (nearestExisting(target.toAbsolutePath()).toRealPath().startsWith(root)) {
                throw new IOException(target + " is inside the input; choose another --output");
            }
            Files.createDirectories(target);
        }
        for (Path link : links) {
            Files.copy(
                    root.resolve(link),
                    output.resolve(link),
                    LinkOption.NOFOLLOW_LINKS,
                    StandardCopyOption.REPLACE_EXISTING);
        }
    }

    private static Path nearestExisting(Path path) {
        Path parent = path.getParent();
        return parent == null || Files.exists(path) ? path : nearestExisting(parent);
    }
}
