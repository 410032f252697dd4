package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import java.lang.foreign.MemorySegment;

/** A link that could not even be dialled. It carries nothing, and breaks at the next poll. */
final class DeadLink implements Link {
    private final Endpoint endpoint;
    private boolean closed;

    DeadLink(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    void report() {
        if (!closed) {
            endpoint.onBroken();
        }
    }

    @Override
    public String medium() {
        return "none";
    }

    @Override
    public int maxPayload() {
        return Header.MAX_PAYLOAD;
    }

    @Override
    public boolean send(Header header, MemorySegment payload, long offset) {
        return false;
    }

    @Override
    public void flush() {}

    @Override
    public boolean receive(Header header) {
        return false;
    }

    @Override
    public int read(MemorySegment target, long offset, int length) {
        return 0;
    }

    @Override
    public int skip(int length) {
        return 0;
    }

    @Override
    public void close() {
        closed = true;
    }
}
