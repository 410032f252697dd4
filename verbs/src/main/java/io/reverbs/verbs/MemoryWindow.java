package io.reverbs.verbs;

/**
 * A type-2 memory window: a key to part of a region, which works only through the queue pair that bound it.
 *
 * <p>Close it before that queue pair, which may refuse to close until then, and do not reuse it after a bind that
 * failed or was flushed. Soft-RoCE checks an access against the bounds of the region only, not those of the window.
 */
public interface MemoryWindow extends AutoCloseable {
    /** The key that it was allocated with. A bind chooses the low 8 bits anew. */
    int initialKey();

    /** Once this returns, nothing more reaches memory through it, whatever state its queue pair is in. */
    @Override
    void close();
}
