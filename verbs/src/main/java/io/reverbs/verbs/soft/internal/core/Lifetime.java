package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.VerbsException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Whether a resource is open, and how many others depend on it. Any thread may use it. */
final class Lifetime {
    private static final int CLOSED = -1;

    private final String resource;
    private final AtomicInteger users = new AtomicInteger();

    Lifetime(String resource) {
        this.resource = resource;
    }

    boolean isOpen() {
        return users.get() != CLOSED;
    }

    void checkOpen() {
        if (!isOpen()) {
            throw closed();
        }
    }

    boolean tryRetain() {
        return users.getAndUpdate(count -> count == CLOSED ? CLOSED : count + 1) != CLOSED;
    }

    void retain() {
        if (!tryRetain()) {
            throw closed();
        }
    }

    /** Retains all or none. */
    static void retainAll(List<Lifetime> all) {
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).tryRetain()) {
                all.subList(0, i).forEach(Lifetime::release);
                throw all.get(i).closed();
            }
        }
    }

    void release() {
        users.decrementAndGet();
    }

    /** Returns true for the one call that closes it, and refuses while it is in use. */
    boolean close() {
        int count = users.compareAndExchange(0, CLOSED);
        if (count > 0) {
            throw new VerbsException(
                    "Closing the " + resource, VerbsException.EBUSY, "it is used by " + count + "; close those first");
        }
        return count == 0;
    }

    private IllegalStateException closed() {
        return new IllegalStateException("The " + resource + " is closed");
    }
}
