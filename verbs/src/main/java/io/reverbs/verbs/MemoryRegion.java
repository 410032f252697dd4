package io.reverbs.verbs;

import java.lang.foreign.MemorySegment;

/** Registered memory. Peers address it by its virtual address. */
public interface MemoryRegion extends AutoCloseable {
    MemorySegment memory();

    /** Throws once the region is closed. */
    int localKey();

    int remoteKey();

    /** Once this returns, nothing more reaches the memory through it. Fails while a window is bound to it. */
    @Override
    void close();
}
