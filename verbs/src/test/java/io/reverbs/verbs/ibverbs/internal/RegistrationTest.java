package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.SendBatch.INLINE;
import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static io.reverbs.verbs.VerbsException.EFAULT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.OnSoftRoce;
import io.reverbs.verbs.contract.TwoEnds;
import io.reverbs.verbs.ibverbs.Guest;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.internal.RawMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Memory that the kernel will not pin, and memory at the limits. */
@OnSoftRoce
class RegistrationTest extends TwoEnds {
    // The protection and the flags of mmap.
    private static final int READ_WRITE = 0x3;
    private static final int PRIVATE_ANONYMOUS_UNRESERVED = 0x4022;
    private static final int SHARED_FIXED = 0x11;

    RegistrationTest() {
        super(Guest::provider);
    }

    /** Runs with a small locked-memory limit. */
    static void main() {
        try (End end = new End(Guest.provider())) {
            end.register(16 << 20, Access.LOCAL_WRITE);
        } catch (UnavailableException e) {
            IO.println(e.step() + " " + e.getMessage());
        }
    }

    @Test
    void theLockedMemoryLimitIsNamedWithItsRemedy() {
        String output = Guest.run(List.of(
                "prlimit",
                "--memlock=4194304",
                "setpriv",
                "--bounding-set",
                "-ipc_lock",
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                RegistrationTest.class.getName()));
        assertThat(output).contains("LOCKED_MEMORY", "ibv_reg_mr", "4194304 bytes", "ulimit -l");
    }

    @Test
    void aReadOnlyMappingServesReadsOnly(@TempDir java.nio.file.Path folder) throws IOException {
        byte[] content = b.fill(0, 8192);
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("data"), content))) {
            MemorySegment mapping = file.map(FileChannel.MapMode.READ_ONLY, 0, content.length, Arena.ofAuto());
            assertThatThrownBy(() -> b.domain.register(mapping, Access.LOCAL_WRITE))
                    .hasMessageContaining("read-only");
            expectRead(b.own(b.domain.register(mapping, Access.REMOTE_READ)), 0, content);
        } catch (VerbsException oldKernel) {
            assertThat(System.getProperty("os.version")).startsWith("6.1.");
            assertThat(oldKernel).hasMessageContainingAll("read-only file mapping", "copy through a buffer");
        }
    }

    @Test
    void aFileMappingThatCannotBePinnedSaysSo(@TempDir java.nio.file.Path folder) throws IOException {
        try (FileChannel file = FileChannel.open(
                Files.createFile(folder.resolve("data")), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MemorySegment mapping = file.map(FileChannel.MapMode.READ_WRITE, 0, 8192, Arena.ofAuto());
            file.truncate(0);
            assertThatThrownBy(() -> b.domain.register(mapping, Access.LOCAL_WRITE))
                    .hasMessageContainingAll("errno " + EFAULT, "file", "copy through a buffer");
        }
    }

    @Test
    void aRegionWhoseArenaWasClosedIsRefusedHereAndHarmlessToPeers() {
        connect();
        MemoryRegion region;
        try (Arena arena = Arena.ofConfined()) {
            // So large that the allocator unmaps it.
            region = b.own(b.domain.register(arena.allocate(64 << 20), End.ALL_ACCESS));
        }
        assertThatIllegalStateException()
                .isThrownBy(() -> sends().send(1).local(region, 0, 8).flag(INLINE));
        assertThatIllegalStateException().isThrownBy(() -> b.domain.register(region.memory(), 0));
        qa.post(sends().write(1, region.memory().address(), region.remoteKey())
                .local(a.region, 0, 64)
                .flag(SIGNALLED));
        expect(a, 1);
    }

    /** The first 4 GiB are one small file mapped over and over, so the guest need not have that much memory. */
    @Test
    void aRegionOverFourGibibytesWorksOrIsRefusedForItsSize() throws Throwable {
        long aliased = 4L << 30;
        long bytes = aliased + 4096;
        long piece = 16 << 20;
        SymbolLookup libc = Linker.nativeLinker().defaultLookup();
        MethodHandle mmap = Linker.nativeLinker()
                .downcallHandle(
                        libc.findOrThrow("mmap"),
                        FunctionDescriptor.of(
                                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
        int file = NativeFunction.find(libc, "memfd_create")
                .count(Arena.global().allocateFrom("piece").address(), 0);
        NativeFunction.find(libc, "ftruncate").status(file, piece);
        long start = (long) mmap.invokeExact(0L, bytes, READ_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1, 0L);
        assertThat(start).isPositive();
        try {
            for (long at = start; at < start + aliased; at += piece) {
                assertThat((long) mmap.invokeExact(at, piece, READ_WRITE, SHARED_FIXED, file, 0L))
                        .isEqualTo(at);
            }
            byte[] tail = b.fill(0, 100);
            RawMemory.write(start + aliased, tail, 0, tail.length);
            try (MemoryRegion region = b.domain.register(RawMemory.ALL.asSlice(start, bytes), Access.REMOTE_READ)) {
                expectRead(region, aliased, tail);
            } catch (VerbsException tooLargeForThisKernel) {
                assertThat(System.getProperty("os.version")).doesNotStartWith("6.1.");
                assertThat(tooLargeForThisKernel).hasMessageContainingAll(bytes + " bytes", "register less");
            }
        } finally {
            NativeFunction.find(libc, "munmap").status(start, bytes);
            Libc.CLOSE.status(file);
        }
    }

    private void expectRead(MemoryRegion source, long offset, byte[] expected) {
        connect();
        qa.post(sends().read(1, source.memory().address() + offset, source.remoteKey())
                .local(a.region, 0, expected.length)
                .flag(SIGNALLED));
        expect(a, 1);
        assertThat(a.bytes(0, expected.length)).isEqualTo(expected);
    }
}
