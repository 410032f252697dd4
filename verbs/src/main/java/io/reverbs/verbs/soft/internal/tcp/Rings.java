package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.shm.RingFile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The links of a port that use shared memory. Those with recent traffic are watched at every poll. The others doze,
 * and cost nothing until the peer rings their socket.
 */
final class Rings {
    /** Unmapping is slow, so it waits until the rebuild that closed the link is over. */
    private static final long UNMAP_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Making a file holds up the port's other links, so links that turn busy together move one by one. */
    private static final long OFFER_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final ArrayList<TcpLink> watched = new ArrayList<>();
    private final List<RingFile> retired = new ArrayList<>();
    private long unmapAt;
    private long nextOffer = System.nanoTime();

    /** Whether a link may make a ring file now. */
    boolean takeTurn(long now) {
        boolean due = now - nextOffer >= 0;
        nextOffer = due ? now + OFFER_GAP_NANOS : nextOffer;
        return due;
    }

    boolean isWatching() {
        return !watched.isEmpty();
    }

    void watch(TcpLink link) {
        watched.add(link);
    }

    void forget(TcpLink link) {
        watched.remove(link);
    }

    /** Queues the links that have something to do. */
    void poll(TcpPort port) {
        for (int i = 0; i < watched.size(); i++) {
            TcpLink link = watched.get(i);
            if (link.hasRingWork()) {
                port.enqueue(link);
            }
        }
    }

    /** Lets the links doze that were idle since the last call, or all that can. */
    void cool(boolean all) {
        for (int i = watched.size() - 1; i >= 0; i--) {
            if (watched.get(i).doze(all)) {
                watched.set(i, watched.getLast());
                watched.removeLast();
            }
        }
    }

    void retire(RingFile file) {
        if (retired.isEmpty()) {
            unmapAt = System.nanoTime() + UNMAP_DELAY_NANOS;
        }
        retired.add(file);
    }

    long nanosToNext(long now) {
        return retired.isEmpty() ? Long.MAX_VALUE : unmapAt - now;
    }

    void expire(long now) {
        if (nanosToNext(now) <= 0) {
            unmapRetired();
        }
    }

    void unmapRetired() {
        retired.forEach(RingFile::close);
        retired.clear();
    }
}
