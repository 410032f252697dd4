package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.memory.Lease;
import org.jspecify.annotations.Nullable;

/** A frame that has arrived and cannot be presented yet: the handler is paused, or it or one before it is being read. */
final class Held {
    final int type;
    final long id;
    final long position;
    final int length;
    /** The peer's grant, for a message that is pulled. */
    final long grant;

    byte @Nullable [] bytes;

    @Nullable
    Lease lease;

    boolean complete;

    Held(int type, long id, long position, byte[] bytes) {
        this(type, id, position, bytes.length, 0);
        this.bytes = bytes;
        this.complete = true;
    }

    Held(int type, long id, long position, int length, long grant) {
        this.type = type;
        this.id = id;
        this.position = position;
        this.length = length;
        this.grant = grant;
    }

    void release() {
        if (lease != null) {
            lease.release();
            lease = null;
        }
    }
}
