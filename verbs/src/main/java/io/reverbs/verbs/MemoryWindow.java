package io.reverbs.verbs;

/** A type-2 memory window: a key to part of a region, which works only through the queue pair that bound it. */
public interface MemoryWindow extends AutoCloseable {
    /** The key that it was allocated with. A bind chooses the low 8 bits anew. */
    int initialKey();

    /** Once this returns, nothing more reaches memory through it, whatever state its queue pair is in. */
    @Override
    void close();
}
