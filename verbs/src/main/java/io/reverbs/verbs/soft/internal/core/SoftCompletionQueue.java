package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Status;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Completions in a ring that grows, up to the capacity, as far as it is used. Owned by the channel's lock. */
final class SoftCompletionQueue implements CompletionQueue {
    private static final class Entry {
        long id;
        Status status = Status.SUCCESS;
        int queuePair;
        int length;
        boolean hasImmediate;
        int immediate;
        /** Null for a receive. */
        @Nullable
        SendQueue sendQueue;

        long slotsFreed;
    }

    final SoftChannel channel;
    final Lifetime lifetime = new Lifetime("completion queue");

    private final int capacity;
    private Entry[] ring = {new Entry()};
    private int head;
    private int size;
    private int backlog;
    private boolean armed;
    private boolean overrun;

    SoftCompletionQueue(SoftChannel channel, int capacity) {
        this.channel = channel;
        this.capacity = capacity;
    }

    @Override
    public int poll(CompletionBatch batch) {
        channel.enter();
        try {
            lifetime.checkOpen();
            // What the last pass brought is handed out first, so that replies can carry its acknowledgements.
            if (backlog == 0) {
                channel.progress();
            }
            int count = Math.min(size, batch.capacity());
            batch.resize(0);
            for (int i = 0; i < count; i++) {
                moveOldest(batch);
            }
            backlog = Math.max(0, backlog - count);
            return count;
        } finally {
            channel.leave();
        }
    }

    @Override
    public void arm() {
        channel.enter();
        try {
            lifetime.checkOpen();
            armed = true;
        } finally {
            channel.leave();
        }
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            channel.forget(this);
        }
    }

    void endPass() {
        backlog = size;
    }

    /** Polling this completion frees the send queue's slots up to {@code slotsFreed}. */
    void addSend(long id, Status status, int queuePair, int length, SendQueue sendQueue, long slotsFreed) {
        Entry entry = add(id, status, queuePair, length);
        if (entry != null) {
            entry.sendQueue = sendQueue;
            entry.slotsFreed = slotsFreed;
        }
    }

    void addReceive(long id, Status status, int queuePair, int length, boolean hasImmediate, int immediate) {
        Entry entry = add(id, status, queuePair, length);
        if (entry != null) {
            entry.hasImmediate = hasImmediate;
            entry.immediate = immediate;
        }
        channel.receiveCompleted();
    }

    private @Nullable Entry add(long id, Status status, int queuePair, int length) {
        if (size == capacity && !overrun) {
            overrun = true;
            channel.device.raise(DeviceEvent.Kind.QUEUE_FATAL, 0);
        }
        if (overrun) {
            return null;
        }
        if (size == ring.length) {
            Entry[] larger = new Entry[2 * size];
            Arrays.setAll(larger, i -> i < size ? at(i) : new Entry());
            ring = larger;
            head = 0;
        }
        if (armed) {
            armed = false;
            channel.notifyWaiter();
        }
        Entry entry = at(size++);
        entry.id = id;
        entry.status = status;
        entry.queuePair = queuePair;
        entry.length = length;
        entry.hasImmediate = false;
        entry.immediate = 0;
        return entry;
    }

    private void moveOldest(CompletionBatch batch) {
        Entry entry = at(0);
        head++;
        size--;
        SendQueue sendQueue = entry.sendQueue;
        if (sendQueue != null) {
            sendQueue.freeSlots(entry.slotsFreed);
            entry.sendQueue = null;
        }
        // As on Soft-RoCE, a failed completion does not tell what kind of request it was.
        boolean receive = sendQueue == null && entry.status == Status.SUCCESS;
        batch.add(entry.id, entry.status, entry.queuePair, receive, entry.length, entry.hasImmediate, entry.immediate);
    }

    private Entry at(int index) {
        return ring[(head + index) & (ring.length - 1)];
    }
}
