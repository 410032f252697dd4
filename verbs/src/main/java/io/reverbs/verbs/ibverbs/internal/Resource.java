package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EBUSY;
import static io.reverbs.verbs.VerbsException.EIO;

import io.reverbs.verbs.VerbsException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The owner of a native handle, and the only way to it, so that no call gets one that is null or freed. Control calls
 * use it under this object's lock, what is made from it holds it open, and data paths pass a {@link Gate}.
 */
abstract class Resource implements AutoCloseable {
    private final String kind;
    private final List<Resource> parents;
    private volatile long handle;
    private int holders;

    /** Takes over the holds that {@link #createUnder} left on {@code parents}. */
    Resource(String kind, long handle, Resource... parents) {
        this.kind = kind;
        this.handle = handle;
        this.parents = List.of(parents);
    }

    /** Runs {@code create} with the parents held open. They stay held if it succeeds. */
    static <T extends Resource> T createUnder(Supplier<T> create, Resource... parents) {
        int held = 0;
        try {
            for (; held < parents.length; held++) {
                parents[held].hold();
            }
            return create.get();
        } catch (RuntimeException | Error e) {
            Stream.of(parents).limit(held).forEach(Resource::release);
            throw e;
        }
    }

    /** Narrows an argument to this provider's class. */
    static <T extends Resource> T cast(Class<T> type, Object resource) {
        if (!type.isInstance(resource)) {
            throw new IllegalArgumentException(resource.getClass().getName() + " is not of the ibverbs provider");
        }
        return type.cast(resource);
    }

    /** Frees the native object. Nobody else has the handle any more, unless a {@link Gate} says so. */
    abstract void destroy(long closing);

    /** Valid while the caller has the lock, a hold or a gate. */
    final long handle() {
        long current = handle;
        if (current == 0) {
            throw new IllegalStateException("The " + kind + " is closed");
        }
        return current;
    }

    final boolean isOpen() {
        return handle != 0;
    }

    final synchronized long hold() {
        long current = handle();
        holders++;
        return current;
    }

    final synchronized void release() {
        holders--;
    }

    @Override
    public final synchronized void close() {
        long closing = handle;
        if (closing == 0) {
            return;
        }
        if (holders > 0) {
            throw new VerbsException("Closing the " + kind, EBUSY, "close what uses it first; " + holders + " open");
        }
        handle = 0;
        try {
            destroy(closing);
        } catch (VerbsException e) {
            // EIO says that the device was removed, and took the object with it.
            if (e.errno() != EIO) {
                handle = closing;
                throw e;
            }
        }
        parents.forEach(Resource::release);
    }
}
