package io.reverbs.verbs.soft.internal.wire;

import java.lang.foreign.MemorySegment;

/**
 * Carries packets between two queue pairs, in order and without loss until it breaks. The core never times out what a
 * link has accepted, so a wire that loses the peer must break the link.
 *
 * <p>A link touches the memory it is given only during the call, or for a send until the flush. If that memory's arena is closed, the call throws as
 * {@link MemorySegment} does, and has no effect.
 */
public interface Link extends AutoCloseable {
    /** What carries the packets now, such as {@code tcp}. */
    String medium();

    /** The most payload to put in one packet, up to {@link Header#MAX_PAYLOAD}. */
    int maxPayload();

    /**
     * Takes a whole packet, whose payload is {@code header.length} bytes at {@code offset}, or nothing. After a
     * refusal comes {@link Endpoint#onWritable} or {@link Endpoint#onBroken}.
     */
    boolean send(Header header, MemorySegment payload, long offset);

    /** Ends a run of sends, which until now may have been held back. */
    void flush();

    /** Fills in the next packet's header, if it has come. The payload before it must have been read or skipped. */
    boolean receive(Header header);

    /** Moves up to {@code length} bytes of the current payload, and returns how many; 0 if none are there yet. */
    int read(MemorySegment target, long offset, int length);

    /** Like {@link #read}, but drops the bytes. */
    int skip(int length);

    /** The peer gets what was flushed, as far as that needs no waiting, and then a broken link. */
    @Override
    void close();
}
