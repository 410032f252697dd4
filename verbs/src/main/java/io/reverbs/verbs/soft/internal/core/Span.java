package io.reverbs.verbs.soft.internal.core;

import java.lang.foreign.MemorySegment;

/** A piece of memory that a key was found to reach. Good only until the channel's lock is released. */
final class Span {
    MemorySegment memory = MemorySegment.NULL;
    long offset;
    int length;

    void set(MemorySegment newMemory, long newOffset, int newLength) {
        memory = newMemory;
        offset = newOffset;
        length = newLength;
    }
}
