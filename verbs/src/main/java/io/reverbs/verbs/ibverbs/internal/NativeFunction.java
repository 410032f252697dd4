package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * A C function whose arguments are integers and pointers. Those travel in registers whatever their width, and a callee
 * ignores registers that it does not need, so a few constant handles serve every function. There is one method for each
 * way in which rdma-core reports a failure.
 */
@SuppressWarnings("restricted")
record NativeFunction(String name, MemorySegment entry) {
    private static final int MAX_ARGUMENTS = 5;
    private static final FunctionDescriptor DIRECT_SHAPE =
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle DIRECT = Linker.nativeLinker().downcallHandle(DIRECT_SHAPE);
    private static final MethodHandle BRIEF =
            Linker.nativeLinker().downcallHandle(DIRECT_SHAPE, Linker.Option.critical(false));
    private static final MethodHandle CAPTURING = Linker.nativeLinker()
            .downcallHandle(
                    DIRECT_SHAPE.changeReturnLayout(JAVA_LONG).appendArgumentLayouts(JAVA_LONG),
                    Linker.Option.captureCallState("errno"));
    private static final long ERRNO =
            Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    /** What a call returned, and the {@code errno} after it, which may be a leftover. */
    record Outcome(long value, int errno) {}

    static NativeFunction find(SymbolLookup library, String name) {
        return new NativeFunction(
                name,
                library.find(name)
                        .orElseThrow(() -> new UnavailableException(
                                Step.SYMBOL,
                                "Looking up " + name,
                                Abi.ENOSYS,
                                "the library lacks it; install rdma-core 32 or newer")));
    }

    /** An entry of a function table, which is empty if the driver has no such operation. */
    static NativeFunction inTable(String name, Struct table, int offset) {
        return new NativeFunction(name, MemorySegment.ofAddress(table.i64(offset)));
    }

    boolean exists() {
        return entry.address() != 0;
    }

    /** Allocates nothing and ignores {@code errno}. */
    int direct(long a, long b, long c, long d) {
        try {
            return (int) DIRECT.invokeExact(entry, a, b, c, d);
        } catch (Throwable e) {
            throw cannotCall(e);
        }
    }

    /** As {@link #direct}, for a function that never waits: it saves the thread transitions, and holds up safepoints. */
    int brief(long a, long b, long c) {
        try {
            return (int) BRIEF.invokeExact(entry, a, b, c, 0L);
        } catch (Throwable e) {
            throw cannotCall(e);
        }
    }

    Outcome call(long... arguments) {
        long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            long value = (long) CAPTURING.invokeExact(entry, state, a[0], a[1], a[2], a[3], a[4]);
            return new Outcome(value, state.get(JAVA_INT, ERRNO));
        } catch (Throwable e) {
            throw cannotCall(e);
        }
    }

    /** For a function that fails by returning NULL and setting {@code errno}. */
    long pointer(long... arguments) {
        Outcome outcome = call(arguments);
        if (outcome.value() == 0) {
            throw failure(outcome.errno());
        }
        return outcome.value();
    }

    /** For a function that returns zero or the code itself. Some drivers negate it, or return -1 and set errno. */
    void status(long... arguments) {
        Outcome outcome = call(arguments);
        int code = (int) outcome.value();
        if (code != 0) {
            throw failure(code == -1 ? outcome.errno() : Math.abs(code));
        }
    }

    /** For a function that returns a count or a descriptor, and fails with a negated code, or -1 and errno. */
    int count(long... arguments) {
        Outcome outcome = call(arguments);
        int count = (int) outcome.value();
        if (count < 0) {
            throw failure(count == -1 ? outcome.errno() : -count);
        }
        return count;
    }

    VerbsException failure(int errno) {
        return new VerbsException(name, errno, Libc.describe(errno));
    }

    private IllegalStateException cannotCall(Throwable cause) {
        if (cause instanceof Error error) {
            throw error;
        }
        return new IllegalStateException("Cannot call " + name, cause);
    }
}
