package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.Habit;
import io.reverbs.testkit.VerbsCall;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.MemorySegment;

/** A protection domain, with its regions, windows and shared receive queues. */
final class SimulatedDomain extends Resource implements ProtectionDomain {
    private static final int REMOTE = Access.REMOTE_READ | Access.REMOTE_WRITE | Access.REMOTE_ATOMIC;

    private final SimulatedDevice device;
    private final ProtectionDomain core;

    SimulatedDomain(SimulatedDevice device, ProtectionDomain core) {
        super(device.card, "protection domain");
        this.device = device;
        this.core = core;
    }

    @Override
    public MemoryRegion register(MemorySegment memory, int access) {
        device.admit(VerbsCall.REGISTER);
        if ((access & Access.BIND_WINDOW) != 0) {
            requireWindows("Registering memory");
        }
        return new Region(card, core.register(memory, access), (access & REMOTE) != 0);
    }

    @Override
    public MemoryWindow allocateWindow() {
        device.admit(VerbsCall.ALLOCATE_WINDOW);
        requireWindows("Allocating a window");
        return new Window(card, core.allocateWindow());
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        device.admit(VerbsCall.CREATE_SHARED_QUEUE);
        return new SharedQueue(device, core.createSharedReceiveQueue(depth, maxSegments));
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        device.admit(VerbsCall.CREATE_QUEUE_PAIR);
        SimulatedQueue completions = (SimulatedQueue) spec.completions();
        SharedReceiveQueue shared = spec.sharedReceives() instanceof SharedQueue queue ? queue.core : null;
        QueuePair made = core.createQueuePair(
                new QueuePairSpec(completions.core, shared, spec.receiveDepth(), spec.maxSegments(), spec.settings()));
        return new SimulatedQueuePair(device, made, completions, spec);
    }

    @Override
    void release() {
        core.close();
    }

    private void requireWindows(String call) {
        if (card.has(Habit.NO_WINDOWS)) {
            throw new VerbsException(call, VerbsException.EOPNOTSUPP, "the device has no memory windows");
        }
    }

    static final class Region extends Resource implements MemoryRegion {
        final MemoryRegion core;
        private final boolean remote;

        Region(Card card, MemoryRegion core, boolean remote) {
            super(card, remote ? "granted region" : "region");
            this.core = core;
            this.remote = remote;
        }

        @Override
        public MemorySegment memory() {
            return core.memory();
        }

        @Override
        public int localKey() {
            return core.localKey();
        }

        @Override
        public int remoteKey() {
            return core.remoteKey();
        }

        @Override
        boolean reaches(MemorySegment memory) {
            return remote && overlaps(memory, memory().address(), memory().byteSize());
        }

        @Override
        void release() {
            core.close();
        }
    }

    /** It counts as bound from the post of a bind until an invalidation has succeeded. */
    static final class Window extends Resource implements MemoryWindow {
        final MemoryWindow core;
        long address;
        long length;

        Window(Card card, MemoryWindow core) {
            super(card, "window");
            this.core = core;
        }

        @Override
        public int initialKey() {
            return core.initialKey();
        }

        @Override
        boolean reaches(MemorySegment memory) {
            return overlaps(memory, address, length);
        }

        @Override
        void release() {
            core.close();
        }
    }

    private static final class SharedQueue extends Resource implements SharedReceiveQueue {
        private final SimulatedDevice device;
        private final SharedReceiveQueue core;

        SharedQueue(SimulatedDevice device, SharedReceiveQueue core) {
            super(device.card, "shared receive queue");
            this.device = device;
            this.core = core;
        }

        @Override
        public void post(ReceiveBatch batch) {
            device.admit(VerbsCall.POST_RECEIVE);
            core.post(batch);
        }

        @Override
        void release() {
            core.close();
        }
    }
}
