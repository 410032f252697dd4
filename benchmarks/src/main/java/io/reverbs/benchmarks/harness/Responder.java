package io.reverbs.benchmarks.harness;

import java.lang.foreign.MemorySegment;

/** The server's work for one session. One thread at a time uses it. */
public final class Responder {
    private final Payload requests;
    private long expected;

    public Responder(Payload requests) {
        this.requests = requests;
    }

    /** The sequence number of the next request. */
    public long expected() {
        return expected;
    }

    /** Checks the next request, and returns the sequence number for its {@link Payload#REPLY}. */
    public long accept(MemorySegment from, long offset, int length) {
        requests.check(from, offset, length, expected);
        return expected++;
    }
}
