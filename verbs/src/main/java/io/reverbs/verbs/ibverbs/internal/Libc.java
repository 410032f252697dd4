package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.OptionalLong;

/** The few system calls that verbs need beside them. Linux only. */
public final class Libc {
    static final NativeFunction EVENTFD = find("eventfd");
    static final NativeFunction PPOLL = find("ppoll");
    static final NativeFunction READ = find("read");
    static final NativeFunction WRITE = find("write");
    static final NativeFunction CLOSE = find("close");

    /** From Linux 6.1 on, which is newer than many C headers. Older kernels refuse it. */
    private static final int MADV_COLLAPSE = 25;

    private static final NativeFunction STRERROR = find("strerror");
    private static final NativeFunction GETRLIMIT = find("getrlimit");
    private static final NativeFunction GETPAGESIZE = find("getpagesize");
    private static final NativeFunction MADVISE = find("madvise");

    @SuppressWarnings("restricted")
    private static final MethodHandle FCNTL = Linker.nativeLinker()
            .downcallHandle(
                    find("fcntl").entry(),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
                    Linker.Option.firstVariadicArg(2));

    private Libc() {}

    /** Empty if there is no limit. */
    public static OptionalLong lockedMemoryLimit() {
        try (Arena arena = Arena.ofConfined()) {
            Struct limits = Struct.allocate(arena, 2 * Long.BYTES);
            GETRLIMIT.status(Abi.RLIMIT_MEMLOCK, limits.address());
            long current = limits.i64(0);
            return current < 0 ? OptionalLong.empty() : OptionalLong.of(current);
        }
    }

    /** Advises huge pages for the whole pages in a range, and returns whether the kernel took the advice. */
    public static boolean adviseHugePages(long address, long bytes) {
        long page = GETPAGESIZE.count();
        long start = (address + page - 1) & -page;
        long end = (address + bytes) & -page;
        if (start >= end || MADVISE.direct(start, end - start, Abi.MADV_HUGEPAGE, 0) != 0) {
            return false;
        }
        // An arena has touched its pages to zero them, and once they are pinned the kernel cannot merge them.
        MADVISE.direct(start, end - start, MADV_COLLAPSE, 0);
        return true;
    }

    static String describe(int errno) {
        return new Struct(STRERROR.pointer(errno)).text(0);
    }

    static void makeNonBlocking(int descriptor) {
        int result;
        try {
            result = (int) FCNTL.invokeExact(descriptor, Abi.F_SETFL, Abi.O_NONBLOCK);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call fcntl", e);
        }
        if (result < 0) {
            throw new IllegalStateException("Descriptor " + descriptor + " is not open");
        }
    }

    private static NativeFunction find(String name) {
        return NativeFunction.find(Linker.nativeLinker().defaultLookup(), name);
    }
}
