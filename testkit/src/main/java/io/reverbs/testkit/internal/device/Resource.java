package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.VerbsCall;
import java.lang.foreign.MemorySegment;

/** Something made from a card, which stays on the card's list until it is closed. */
abstract class Resource {
    final Card card;

    private final String kind;
    private boolean closed;

    Resource(Card card, String kind) {
        this.card = card;
        this.kind = kind;
        card.open.add(this);
    }

    static boolean overlaps(MemorySegment memory, long address, long length) {
        return length > 0 && address < memory.address() + memory.byteSize() && memory.address() < address + length;
    }

    final String kind() {
        return kind;
    }

    final boolean isClosed() {
        return closed;
    }

    /** Whether the card may touch any of the memory on this resource's behalf. */
    boolean reaches(MemorySegment memory) {
        return false;
    }

    /** Closes what is underneath, or throws and leaves it open. */
    abstract void release();

    public final void close() {
        if (!closed) {
            card.admit(VerbsCall.CLOSE, false);
            release();
            closed = true;
            card.open.remove(this);
        }
    }
}
