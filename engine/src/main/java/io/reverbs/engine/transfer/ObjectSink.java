package io.reverbs.engine.transfer;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;

/**
 * Where the bytes of one transfer go, in order and already checked against their CRC32C. The transfer owns it. Calls come
 * off the loops and one at a time, so they may block; a write or the commit follows only when the last stage has
 * completed. It ends with a commit that succeeds, or else with one abort.
 */
public interface ObjectSink {
    /** Takes all of {@code bytes}. They are valid until the stage completes or the transfer ends: copy what you keep. */
    CompletionStage<?> write(MemorySegment bytes);

    /**
     * Every byte has been written: make the object last. A cancel no longer has any effect.
     *
     * @return {@link Receipt#result}, which may be empty. A store's must fit in one message.
     */
    CompletionStage<byte[]> commit(long length, int crc32c);

    /** Discard what was written. The stage of a write may still be pending. */
    void abort(TransferException cause);
}
