package io.reverbs.verbs.soft.internal.core;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A protection domain: it makes resources, and decides what a key reaches. */
final class SoftDomain implements ProtectionDomain {
    private static final String REGISTER = "Registering memory";
    private static final int ALL_ACCESS =
            Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC | Access.BIND_WINDOW;

    final SoftDevice device;
    final Lifetime lifetime = new Lifetime("protection domain");

    SoftDomain(SoftDevice device) {
        this.device = device;
    }

    @Override
    public MemoryRegion register(MemorySegment memory, int access) {
        lifetime.checkOpen();
        boolean writable = (access & Access.LOCAL_WRITE) != 0;
        if (!memory.isNative()) {
            throw new IllegalArgumentException("Only native memory can be registered, and this is on the heap");
        }
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("The memory's arena is closed");
        }
        if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw Limits.invalid(REGISTER, "it is confined to another thread; allocate it from a shared arena");
        }
        if (memory.byteSize() == 0 || (access & ~ALL_ACCESS) != 0) {
            throw Limits.invalid(REGISTER, memory.byteSize() + " bytes with access " + access + " make no region");
        }
        if (!writable && (access & (Access.REMOTE_WRITE | Access.REMOTE_ATOMIC)) != 0) {
            throw Limits.invalid(REGISTER, "remote writes and atomics need LOCAL_WRITE too");
        }
        if (writable && memory.isReadOnly()) {
            throw new VerbsException(REGISTER, VerbsException.EFAULT, "read-only memory cannot be made writable");
        }
        return device.keys.add(key -> {
            lifetime.retain();
            return new SoftRegion(this, memory, access, key);
        });
    }

    @Override
    public MemoryWindow allocateWindow() {
        return device.keys.add(key -> {
            lifetime.retain();
            return new SoftWindow(this, key);
        });
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        String call = "Creating a shared receive queue";
        Limits.check(call, "the depth", depth, 1, Limits.DEPTH);
        Limits.check(call, "the number of segments", maxSegments, 1, Limits.SEGMENTS);
        lifetime.retain();
        return new SoftSharedQueue(this, new ReceiveQueue(this, depth, maxSegments));
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        String call = "Creating a queue pair";
        QueuePairSettings settings = spec.settings();
        Limits.check(call, "the send depth", settings.sendDepth(), 1, Limits.DEPTH);
        Limits.check(call, "the number of segments", spec.maxSegments(), 1, Limits.SEGMENTS);
        Limits.check(call, "the ack timeout", settings.ackTimeout(), 0, 31);
        Limits.check(call, "the retry count", settings.retryCount(), 0, Limits.UNLIMITED);
        Limits.check(call, "the RNR retry count", settings.rnrRetry(), 0, Limits.UNLIMITED);
        Limits.check(call, "the RNR timer", settings.minRnrTimer(), 0, 31);
        if (!(spec.completions() instanceof SoftCompletionQueue completions) || completions.channel.device != device) {
            throw Limits.invalid(call, "the completion queue belongs to another device");
        }
        if (spec.sharedReceives() == null) {
            Limits.check(call, "the receive depth", spec.receiveDepth(), 0, Limits.DEPTH);
            ReceiveQueue own = new ReceiveQueue(this, spec.receiveDepth(), spec.maxSegments());
            return new SoftQueuePair(this, spec, completions, own, List.of(lifetime, completions.lifetime));
        }
        if (!(spec.sharedReceives() instanceof SoftSharedQueue shared) || shared.receives.domain.device != device) {
            throw Limits.invalid(call, "the shared receive queue belongs to another device");
        }
        return new SoftQueuePair(
                this, spec, completions, shared.receives, List.of(lifetime, completions.lifetime, shared.lifetime));
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            device.lifetime.release();
        }
    }

    /** Points {@code span} at a range of a region, if the key gives that access to it. */
    boolean locate(int key, long address, int length, int access, Span span) {
        return device.keys.find(key) instanceof SoftRegion region
                && region.initialKey() == key
                && region.domain == this
                && region.allows(access)
                && region.locate(address, length, span);
    }

    /** The same for a key that the peer of {@code queuePair} presents, which may also be a window's. */
    boolean locateForPeer(SoftQueuePair queuePair, int key, long address, int length, int access, Span span) {
        return device.keys.find(key) instanceof SoftWindow window
                ? window.locate(queuePair, key, address, length, access, span)
                : locate(key, address, length, access, span);
    }
}
