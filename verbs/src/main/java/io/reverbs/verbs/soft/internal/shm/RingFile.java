package io.reverbs.verbs.soft.internal.shm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A mapped file with a ring for each direction. Its first word is a secret that only the link's two ends know. */
public final class RingFile implements AutoCloseable {
    static final int BYTES = Ring.ALIGNMENT + 2 * Ring.BYTES;

    private final Arena arena;
    private final Runnable onClose;
    private final RingWriter writer;
    private final RingReader reader;

    RingFile(Arena arena, MemorySegment memory, long secret, boolean creator, Runnable onClose) {
        this.arena = arena;
        this.onClose = onClose;
        Ring first = new Ring(memory.asSlice(Ring.ALIGNMENT, Ring.BYTES), secret);
        Ring second = new Ring(memory.asSlice(Ring.ALIGNMENT + Ring.BYTES, Ring.BYTES), secret);
        this.writer = new RingWriter(creator ? first : second);
        this.reader = new RingReader(creator ? second : first);
    }

    public RingWriter writer() {
        return writer;
    }

    public RingReader reader() {
        return reader;
    }

    /** Unmaps it, which stops every thread of the JVM for a moment. */
    @Override
    public void close() {
        arena.close();
        onClose.run();
    }
}
