package io.reverbs.verbs.soft.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes and opens a device's ring files. Any thread may use it.
 *
 * <p>A file has a name only from its creation until the peer has mapped it, and either end removes the name if the
 * other dies meanwhile. What the death of both leaves behind is swept when the same user next opens a device.
 */
public final class SharedMemory {
    /** Bounds a device's shared memory to about 144 MiB. */
    public static final int MAX_FILES = 128;

    private static final Logger LOG = LoggerFactory.getLogger(SharedMemory.class);
    private static final String PREFIX = "reverbs-ring-";
    private static final Set<PosixFilePermission> PRIVATE = Set.copyOf(PosixFilePermissions.fromString("rw-------"));
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(1);
    private static final int FILL_BYTES = 64 * 1024;

    private final Path directory;
    private final UserPrincipal user;
    private final Semaphore allowance = new Semaphore(MAX_FILES);

    private SharedMemory(Path directory, UserPrincipal user) {
        this.directory = directory;
        this.user = user;
    }

    /** Empty where there is no such directory, or the system is not Linux. */
    public static Optional<SharedMemory> in(Path directory) {
        try {
            SharedMemory memory = new SharedMemory(directory, Files.getOwner(Path.of("/proc/self")));
            memory.sweep();
            return Optional.of(memory);
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("Shared memory is not available: {}", e.toString());
            return Optional.empty();
        }
    }

    public RingFile create(long name, long secret) throws IOException {
        if (allowance.availablePermits() == 0) {
            throw tooMany();
        }
        Path path = path(name);
        FileChannel file =
                FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE), PosixFilePermissions.asFileAttribute(PRIVATE));
        try (file) {
            // Every page is written now: a full file system then fails a write, where a mapped store would be fatal.
            ByteBuffer zeros = ByteBuffer.allocate(FILL_BYTES);
            while (file.position() < RingFile.BYTES) {
                file.write(zeros.clear().limit((int) Math.min(FILL_BYTES, RingFile.BYTES - file.position())));
            }
            file.write(ByteBuffer.allocate(Long.BYTES).putLong(0, secret), 0);
            return map(file, secret, true);
        } catch (IOException e) {
            unlink(name);
            throw e;
        }
    }

    /** Maps the file that a peer has offered, and removes its name. */
    public RingFile open(long name, long secret) throws IOException {
        Path path = path(name);
        PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
        if (!isOurs(attributes) || attributes.size() != RingFile.BYTES) {
            throw new IOException(path + " is not a ring file private to " + user);
        }
        try (FileChannel file = FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS)) {
            ByteBuffer first = ByteBuffer.allocate(Long.BYTES);
            if (file.read(first) != Long.BYTES || first.getLong(0) != secret) {
                throw new IOException(path + " belongs to another connection");
            }
            unlink(name);
            return map(file, secret, false);
        }
    }

    public void unlink(long name) {
        try {
            Files.deleteIfExists(path(name));
        } catch (IOException e) {
            LOG.warn("Could not remove {}: {}", path(name), e.toString());
        }
    }

    private RingFile map(FileChannel file, long secret, boolean creator) throws IOException {
        if (!allowance.tryAcquire()) {
            throw tooMany();
        }
        Arena arena = Arena.ofShared();
        try {
            MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, RingFile.BYTES, arena);
            memory.load();
            return new RingFile(arena, memory, secret, creator, allowance::release);
        } catch (IOException e) {
            arena.close();
            allowance.release();
            throw e;
        }
    }

    private void sweep() throws IOException {
        Instant horizon = Instant.now().minus(ABANDONED_AFTER);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, PREFIX + "*")) {
            for (Path file : files) {
                try {
                    PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
                    if (isOurs(found) && found.lastModifiedTime().toInstant().isBefore(horizon)) {
                        Files.delete(file);
                    }
                } catch (IOException e) {
                    LOG.trace("{} went away by itself", file, e);
                }
            }
        }
    }

    private boolean isOurs(PosixFileAttributes file) {
        return file.isRegularFile()
                && file.owner().equals(user)
                && file.permissions().equals(PRIVATE);
    }

    private Path path(long name) {
        return directory.resolve(PREFIX + HexFormat.of().toHexDigits(name));
    }

    private static IOException tooMany() {
        return new IOException("This device already has " + MAX_FILES + " ring files");
    }
}
