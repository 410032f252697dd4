package io.reverbs.engine.transfer;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;

/**
 * Where the bytes of one transfer come from, in order. The transfer owns it. Calls come off the loops and one at a time,
 * so they may block; a read follows only when the stage of the last has completed.
 */
public interface ObjectSource {
    long UNKNOWN_LENGTH = -1;
    /** What a read yields when there is no more. */
    int END = -1;

    /** How many bytes it holds, or {@link #UNKNOWN_LENGTH}. Asked first. More or fewer bytes fail the transfer. */
    long length();

    /**
     * Puts at least one byte at the start of {@code into}, and completes with how many, or with {@link #END}. The
     * segment is the source's until then, or until the transfer ends, after which using it may throw.
     */
    CompletionStage<Integer> read(MemorySegment into);

    /** The last call, made once however the transfer ends. The stage of a read may still be pending. */
    default void close() {}
}
