package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.VerbsException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Posted receives, oldest first. One thread posts at a time; queue pairs of any channel may take, without a lock. */
final class ReceiveQueue {
    /** One posted receive. */
    static final class Receive {
        final ScatterList memory;
        long id;

        Receive(int maxSegments) {
            memory = new ScatterList(maxSegments);
        }
    }

    static final String POST = "Posting a receive";

    final SoftDomain domain;

    private final int depth;
    private final int maxSegments;
    private final @Nullable Receive[] slots;
    private final AtomicLong posted = new AtomicLong();
    private final AtomicLong taken = new AtomicLong();

    ReceiveQueue(SoftDomain domain, int depth, int maxSegments) {
        this.domain = domain;
        this.depth = depth;
        this.maxSegments = maxSegments;
        this.slots = new Receive[Integer.highestOneBit(Math.max(1, 2 * depth - 1))];
    }

    void post(ReceiveBatch batch) {
        for (int i = 0; i < batch.size(); i++) {
            long position = posted.getPlain();
            if (position - taken.get() == depth) {
                throw new PostException(POST, VerbsException.ENOMEM, "the queue is full at " + depth, i);
            }
            if (batch.segmentCount(i) > maxSegments) {
                throw new PostException(POST, VerbsException.EINVAL, "it has more segments than " + maxSegments, i);
            }
            Receive slot = slots[index(position)];
            if (slot == null) {
                slot = new Receive(maxSegments);
                slots[index(position)] = slot;
            }
            slot.id = batch.id(i);
            slot.memory.copy(batch, i);
            posted.setRelease(position + 1);
        }
    }

    /** Moves the oldest receive into {@code target}, if there is one. */
    boolean take(Receive target) {
        for (long position = taken.get(); position < posted.get(); position = taken.get()) {
            // The copy can be torn only if another taker got there first, and then it is made again.
            Receive slot = Objects.requireNonNull(slots[index(position)]);
            target.id = slot.id;
            target.memory.copy(slot.memory);
            if (taken.compareAndSet(position, position + 1)) {
                return true;
            }
        }
        return false;
    }

    void clear() {
        taken.set(posted.get());
    }

    private int index(long position) {
        return (int) position & (slots.length - 1);
    }
}
