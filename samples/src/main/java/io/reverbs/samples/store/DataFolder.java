package io.reverbs.samples.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A node's claim on its folder: the lock, and the check of the format. */
record DataFolder(Path blobs, FileChannel lock) implements AutoCloseable {
    private static final String FORMAT = "reverbs-store 1";

    static DataFolder open(Path folder) throws IOException {
        Path root = folder.toAbsolutePath();
        createDurably(root);
        FileChannel lock = FileChannel.open(root.resolve("LOCK"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                throw new IOException(folder + " is in use by another node");
            }
            Path blobs = root.resolve("blobs");
            checkFormat(root.resolve("FORMAT"), blobs);
            createDurably(blobs);
            return new DataFolder(blobs, lock);
        } catch (IOException | RuntimeException failure) {
            lock.close();
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** The format is on disk before {@code blobs} is made, so a crash in between leaves a folder that is still new. */
    private static void checkFormat(Path file, Path blobs) throws IOException {
        String found = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8).strip() : "";
        if (found.isEmpty() && !Files.exists(blobs)) {
            Files.writeString(file, FORMAT + "\n");
            sync(file);
            sync(file.resolveSibling("."));
        } else if (!found.equals(FORMAT)) {
            throw new IOException(file + (found.isEmpty() ? " is missing or empty" : " says '" + found + "'")
                    + ", and this version reads only '" + FORMAT + "'; give the node another folder");
        }
    }

    private static void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }
}
