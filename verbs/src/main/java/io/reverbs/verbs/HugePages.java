package io.reverbs.verbs;

import io.reverbs.verbs.ibverbs.internal.Libc;
import io.reverbs.verbs.ibverbs.internal.Library;
import java.lang.foreign.MemorySegment;

/** Transparent huge pages, which make registration cheaper and spare a device's translation cache. */
public final class HugePages {
    private HugePages() {}

    /**
     * Asks the kernel to back native memory with huge pages. Align the memory to 2 MiB, and advise before it is
     * registered. Before Linux 6.1, pages that have been touched stay small.
     *
     * @return whether the kernel took the advice; the memory is usable either way
     */
    public static boolean advise(MemorySegment memory) {
        if (!memory.isNative() || !memory.scope().isAlive()) {
            throw new IllegalArgumentException("Only live native memory can have huge pages");
        }
        return Library.isLinux() && Libc.adviseHugePages(memory.address(), memory.byteSize());
    }
}
