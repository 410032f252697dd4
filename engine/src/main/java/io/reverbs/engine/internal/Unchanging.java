package io.reverbs.engine.internal;

import io.reverbs.engine.Payload;
import java.lang.foreign.MemorySegment;

/** A payload whose bytes never change, so that a session may keep it in place of a copy. */
public interface Unchanging extends Payload {
    /** Fills {@code target} with the bytes from {@code offset} on. */
    void copyTo(int offset, MemorySegment target);
}
