package io.reverbs.benchmarks.peers;

import java.lang.foreign.MemorySegment;

/** Lets payloads be written and checked in place in a library's native buffers, with no wrapper for each message. */
final class Addresses {
    /** All of memory: an offset in it is an address. */
    @SuppressWarnings("restricted")
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Addresses() {}
}
