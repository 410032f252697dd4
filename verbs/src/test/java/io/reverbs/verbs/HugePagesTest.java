package io.reverbs.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class HugePagesTest {
    @Test
    void advisesTheWholePagesOfAnUnalignedSegment() {
        assumeTrue(
                Files.exists(java.nio.file.Path.of("/sys/kernel/mm/transparent_hugepage")),
                "needs a Linux kernel with huge pages");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(4 << 20, 4096);
            assertThat(HugePages.advise(memory.asSlice(1))).isTrue();
            assertThat(HugePages.advise(memory.asSlice(1, 4096))).isFalse();
        }
    }

    @Test
    void refusesHeapMemory() {
        assertThatIllegalArgumentException().isThrownBy(() -> HugePages.advise(MemorySegment.ofArray(new byte[8])));
    }
}
