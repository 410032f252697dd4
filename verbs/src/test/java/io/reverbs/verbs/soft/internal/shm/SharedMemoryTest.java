package io.reverbs.verbs.soft.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Shared memory needs Linux")
class SharedMemoryTest {
    private static final long SECRET = 42;

    @TempDir
    Path directory;

    @Test
    void onlyAPrivateFileWithTheOfferedSecretIsMapped() throws IOException {
        SharedMemory memory = SharedMemory.in(directory).orElseThrow();
        memory.create(1, SECRET).close();
        assertThat(Files.getPosixFilePermissions(file(1))).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThatIOException().isThrownBy(() -> memory.open(1, SECRET + 1)).withMessageContaining("another");

        Files.createSymbolicLink(file(2), file(1));
        assertThatIOException().isThrownBy(() -> memory.open(2, SECRET)).withMessageContaining("private");

        Files.setPosixFilePermissions(file(1), PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThatIOException().isThrownBy(() -> memory.open(1, SECRET)).withMessageContaining("private");
    }

    @Test
    void abandonedFilesAreSweptAndFreshOnesStay() throws IOException {
        SharedMemory memory = SharedMemory.in(directory).orElseThrow();
        memory.create(1, SECRET).close();
        memory.create(2, SECRET).close();
        Files.setLastModifiedTime(file(1), FileTime.from(Instant.now().minusSeconds(120)));

        assertThat(SharedMemory.in(directory)).isPresent();
        assertThat(file(1)).doesNotExist();
        assertThat(file(2)).exists();
    }

    @Test
    void whateverARingHoldsIsARecordWithinBoundsOrCorrupt() {
        MemorySegment target = Arena.ofAuto().allocate(Ring.MAX_PAYLOAD);
        Ring ring = new Ring(Arena.ofAuto().allocate(Ring.BYTES, Ring.ALIGNMENT), SECRET);
        Header header = new Header();
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            RingReader reader = new RingReader(ring);
            for (long position = 0; !reader.isCorrupt(); position += Ring.recordBytes(header.length)) {
                int length = random.nextInt(50) == 0 ? random.nextInt() : random.nextInt(Ring.MAX_PAYLOAD + 100);
                header.length = length;
                header.encode(ring.memory, Ring.offset(position) + Ring.HEADER);
                ring.publishRecord(position);
                reader.beginTurn();

                assertThat(reader.receive(header)).isEqualTo(length >= 0 && length <= Ring.MAX_PAYLOAD);
                assertThat(reader.isCorrupt() || reader.read(target, 0, length) == length)
                        .isTrue();
            }
        }
    }

    @Test
    void aReaderThatLiesAboutItsPositionCannotMakeTheWriterFail() {
        MemorySegment payload = Arena.ofAuto().allocate(Ring.MAX_PAYLOAD);
        Ring ring = new Ring(Arena.ofAuto().allocate(Ring.BYTES, Ring.ALIGNMENT), SECRET);
        RingWriter writer = new RingWriter(ring);
        SplittableRandom random = new SplittableRandom(1);
        Header header = new Header();
        Set<Boolean> outcomes = new LinkedHashSet<>();
        for (int i = 0; i < 2000; i++) {
            ring.set(Ring.CONSUMED, random.nextLong());
            header.length = random.nextInt(Ring.MAX_PAYLOAD + 1);
            outcomes.add(writer.write(header, payload, 0));
        }
        assertThat(outcomes).containsExactly(true, false);
    }

    private Path file(long name) {
        return directory.resolve("reverbs-ring-%016x".formatted(name));
    }
}
