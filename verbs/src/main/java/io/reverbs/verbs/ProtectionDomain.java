package io.reverbs.verbs;

import java.lang.foreign.MemorySegment;

/** The scope in which keys and queue pairs work together. */
public interface ProtectionDomain extends AutoCloseable {
    /**
     * Registers native memory, which must stay allocated until the region is closed.
     *
     * @param access {@link Access} bits
     */
    MemoryRegion register(MemorySegment memory, int access);

    /** A type-2 window, not yet bound. */
    MemoryWindow allocateWindow();

    SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments);

    /** A queue pair in the RESET state. */
    QueuePair createQueuePair(QueuePairSpec spec);

    @Override
    void close();
}
