package io.reverbs.engine.internal.memory;

import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.HugePages;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every slab of an engine, kept registered with whichever device is open. All calls block, and take turns; the loop
 * makes none.
 */
final class Slabs {
    private static final long PAGE = 4096;
    private static final long HUGE_PAGE = 2 << 20;

    private final boolean hugePages;
    private final Set<Slab> all = new LinkedHashSet<>();
    private @Nullable ProtectionDomain domain;
    private boolean windows;

    Slabs(boolean hugePages) {
        this.hugePages = hugePages;
    }

    /** The kernel says EPERM where the locked-memory limit is 0. */
    static boolean isOutOfRoom(VerbsException refusal) {
        return refusal.errno() == VerbsException.ENOMEM || refusal.errno() == VerbsException.EPERM;
    }

    static OperationException explain(VerbsException refusal) {
        return OperationException.refused(
                isOutOfRoom(refusal) ? Cause.LIMIT_REACHED : Cause.LOCAL_ERROR, String.valueOf(refusal.getMessage()));
    }

    long pageSize() {
        return hugePages ? HUGE_PAGE : PAGE;
    }

    synchronized void attach(ProtectionDomain opened, boolean hasWindows) {
        domain = opened;
        windows = hasWindows;
        all.stream().filter(slab -> slab.memory.scope().isAlive()).forEach(slab -> slab.register(opened, hasWindows));
    }

    synchronized void detach() {
        domain = null;
        all.forEach(Slab::deregister);
    }

    Slab allocate(long size) {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment memory = arena.allocate(size, pageSize());
            if (hugePages) {
                HugePages.advise(memory);
            }
            return add(new Slab(memory, arena));
        } catch (OutOfMemoryError e) {
            arena.close();
            throw OperationException.refused(Cause.LIMIT_REACHED, "the host has no " + size + " bytes to spare");
        } catch (RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    synchronized Slab add(Slab slab) {
        if (domain == null) {
            throw OperationException.refused(Cause.DEVICE_FAILED, "the engine has no open device");
        }
        slab.register(domain, windows);
        all.add(slab);
        return slab;
    }

    synchronized void free(Slab slab) {
        slab.free();
        all.remove(slab);
    }
}
