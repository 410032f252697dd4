package io.reverbs.verbs.soft.internal.core;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The reads and atomics that a responder has accepted and not yet answered in full, oldest first. */
final class Responses {
    /** A read, whose key is checked again for each packet, or the old value of an atomic. */
    static final class Response {
        final MemorySegment oldValue = MemorySegment.ofArray(new byte[Long.BYTES]);
        boolean atomic;
        /** How many requests were finished before this one. */
        int sequence;

        int key;
        long address;
        int bytesLeft;
    }

    private final ArrayDeque<Response> pending = new ArrayDeque<>(0);
    private final ArrayDeque<Response> spare = new ArrayDeque<>(0);

    boolean isFull() {
        return pending.size() == Limits.READ_DEPTH;
    }

    @Nullable
    Response oldest() {
        return pending.peek();
    }

    Response add(int sequence, boolean atomic, int key, long address, int bytes) {
        Response response = spare.isEmpty() ? new Response() : spare.pop();
        response.sequence = sequence;
        response.atomic = atomic;
        response.key = key;
        response.address = address;
        response.bytesLeft = bytes;
        pending.add(response);
        return response;
    }

    void removeOldest() {
        spare.push(pending.remove());
    }

    void clear() {
        pending.clear();
    }
}
