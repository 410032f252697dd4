package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Trial;
import java.lang.foreign.MemorySegment;

/** One array for each request in flight, used again once its reply has come. One thread at a time uses it. */
public final class HeapRequests {
    private final Payload payload;
    private final int headerBytes;
    private final byte[][] arrays;

    /** Leaves room for a header before each payload. */
    public HeapRequests(Trial trial, int headerBytes) {
        this.payload = new Payload(trial.size());
        this.headerBytes = headerBytes;
        this.arrays = new byte[trial.depth()][headerBytes + trial.size()];
        for (byte[] array : arrays) {
            payload.write(MemorySegment.ofArray(array), headerBytes, 0);
        }
    }

    public byte[] stamped(long sequence) {
        byte[] array = arrays[(int) (sequence % arrays.length)];
        payload.stamp(MemorySegment.ofArray(array), headerBytes, sequence);
        return array;
    }
}
