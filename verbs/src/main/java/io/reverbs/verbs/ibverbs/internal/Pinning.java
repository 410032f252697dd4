package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EFAULT;
import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static io.reverbs.verbs.VerbsException.EPERM;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;

/** Calls that pin memory, and the reasons behind their bare error codes. */
final class Pinning {
    private Pinning() {}

    /** Creates a queue or a region. */
    static long create(NativeFunction function, long... arguments) {
        try {
            return function.pointer(arguments);
        } catch (VerbsException e) {
            OptionalLong limit = Libc.lockedMemoryLimit();
            if ((e.errno() != ENOMEM && e.errno() != EPERM) || limit.isEmpty()) {
                throw e;
            }
            throw new UnavailableException(
                    Step.LOCKED_MEMORY,
                    function.name(),
                    e.errno(),
                    "this process may lock only " + limit.getAsLong() + " bytes of memory; raise that with 'ulimit -l"
                            + " unlimited', memlock in /etc/security/limits.conf, LimitMEMLOCK=infinity in a systemd"
                            + " unit, or --ulimit memlock=-1 for a container");
        }
    }

    static long register(NativeFunction function, long domain, MemorySegment memory, int access) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("Only native memory can be registered: the collector moves the heap");
        }
        requireAlive(memory);
        int writes = Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_ATOMIC;
        if (memory.isReadOnly() && (access & writes) != 0) {
            throw new VerbsException(function.name(), EFAULT, "read-only memory cannot be registered for writing");
        }
        try {
            return create(function, domain, memory.address(), memory.byteSize(), access);
        } catch (VerbsException e) {
            if (e.errno() == EFAULT) {
                throw new VerbsException(function.name(), EFAULT, whyNotPinned(memory));
            }
            if (e.errno() == ENOMEM && !(e instanceof UnavailableException)) {
                throw new VerbsException(
                        function.name(),
                        ENOMEM,
                        "no room for a region of " + memory.byteSize() + " bytes; register less at a time (some"
                                + " Soft-RoCE kernels stop at 1 GiB), or close other regions");
            }
            if (e.errno() == EINVAL && (access & writes) != 0 && (access & Access.LOCAL_WRITE) == 0) {
                throw new VerbsException(function.name(), EINVAL, "remote writes and atomics need LOCAL_WRITE too");
            }
            throw e;
        }
    }

    static void requireAlive(MemorySegment memory) {
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("The memory's arena is closed");
        }
    }

    private static String whyNotPinned(MemorySegment memory) {
        if (!memory.isMapped()) {
            return "part of the range is not mapped, or not with the access asked for";
        }
        return memory.isReadOnly()
                ? "the kernel does not pin this read-only file mapping, or the file is shorter; copy through a buffer"
                : "the kernel does not pin a writable mapping of a file on disk, nor past a file's end; use tmpfs or"
                        + " hugetlbfs, or copy through a buffer";
    }
}
