package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.ibverbs.internal.Abi.Pollfd;
import io.reverbs.verbs.ibverbs.internal.Abi.Timespec;
import java.lang.foreign.Arena;

/** Where one thread waits for a descriptor to become readable, and any other can wake it. Waiting allocates nothing. */
final class Sleeper implements AutoCloseable {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final Arena arena = Arena.ofAuto();
    private final Struct watched = Struct.allocate(arena, 2 * Pollfd.BYTES);
    private final Struct bell = watched.member(Pollfd.BYTES);
    private final Struct timeout = Struct.allocate(arena, Timespec.BYTES);
    private final Struct one = Struct.allocate(arena, Long.BYTES);
    private final Struct rings = Struct.allocate(arena, Long.BYTES);
    private final int eventFd;
    private boolean closed;

    /** Makes the descriptor non-blocking, since an event can vanish between the wait and the read. */
    Sleeper(int descriptor) {
        Libc.makeNonBlocking(descriptor);
        eventFd = Libc.EVENTFD.count(0, Abi.O_NONBLOCK | Abi.O_CLOEXEC);
        watched.i32(Pollfd.FD, descriptor);
        watched.u16(Pollfd.EVENTS, Abi.POLLIN);
        bell.i32(Pollfd.FD, eventFd);
        bell.u16(Pollfd.EVENTS, Abi.POLLIN);
        one.i64(0, 1);
    }

    /** Returns whether the descriptor is readable or broken. A signal ends the wait early. */
    boolean await(long timeoutNanos) {
        long nanos = Math.max(0, timeoutNanos);
        timeout.i64(Timespec.TV_SEC, nanos / NANOS_PER_SECOND);
        timeout.i64(Timespec.TV_NSEC, nanos % NANOS_PER_SECOND);
        if (Libc.PPOLL.direct(watched.address(), 2, timeout.address(), 0) <= 0) {
            return false;
        }
        if (bell.u16(Pollfd.REVENTS) != 0) {
            Libc.READ.direct(eventFd, rings.address(), Long.BYTES, 0);
        }
        return watched.u16(Pollfd.REVENTS) != 0;
    }

    /** The lock keeps a late call from writing to a descriptor number that has been reused. */
    synchronized void wakeUp() {
        if (!closed) {
            Libc.WRITE.direct(eventFd, one.address(), Long.BYTES, 0);
        }
    }

    /** Only once the waiting thread has left. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            Libc.CLOSE.direct(eventFd, 0, 0, 0);
        }
    }
}
