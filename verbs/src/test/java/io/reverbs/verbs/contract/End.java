package io.reverbs.verbs.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One device with a domain, a channel, a completion queue and a region, and all that a test adds to them. */
public final class End implements AutoCloseable {
    public static final int DEPTH = 16;
    public static final int SEGMENTS = 4;
    public static final int REGION_BYTES = 256 * 1024;
    public static final int ALL_ACCESS =
            Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC | Access.BIND_WINDOW;
    /** Timers that no healthy exchange outlasts, even under emulation. */
    public static final QueuePairSettings PATIENT = new QueuePairSettings(DEPTH, 18, 6, 7, 12);

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final CompletionBatch batch = new CompletionBatch(8);
    final Queue<Completion> polled = new ArrayDeque<>();

    public final BlockingQueue<DeviceEvent> events = new LinkedBlockingQueue<>();
    public final Device device;
    public final ProtectionDomain domain;
    public final CompletionChannel channel;
    public final CompletionQueue queue;
    public final MemoryRegion region;

    public End(Provider provider) {
        device = own(provider.open(events::add));
        domain = own(device.allocateDomain());
        channel = own(device.createChannel());
        queue = own(channel.createQueue(1024));
        region = register(REGION_BYTES, ALL_ACCESS);
    }

    /** Closes the resource with this end, newest first. */
    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    public MemoryRegion register(int bytes, int access) {
        return own(domain.register(Arena.ofAuto().allocate(bytes, 4096), access));
    }

    public QueuePair newQueuePair() {
        return newQueuePair(PATIENT);
    }

    public QueuePair newQueuePair(QueuePairSettings settings) {
        return own(domain.createQueuePair(new QueuePairSpec(queue, null, DEPTH, SEGMENTS, settings)));
    }

    public long address(long offset) {
        return region.memory().address() + offset;
    }

    public int key() {
        return region.remoteKey();
    }

    /** Puts bytes that differ by position and length into the region, and returns them. */
    public byte[] fill(long offset, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(31 * offset + length).nextBytes(bytes);
        MemorySegment.copy(bytes, 0, region.memory(), JAVA_BYTE, offset, length);
        return bytes;
    }

    public byte[] bytes(long offset, int length) {
        return region.memory().asSlice(offset, length).toArray(JAVA_BYTE);
    }

    void poll() {
        for (int i = 0, count = queue.poll(batch); i < count; i++) {
            polled.add(Completion.of(batch, i));
        }
    }

    @Override
    public void close() {
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (Exception e) {
                throw new AssertionError("A resource did not close", e);
            }
        }
    }
}
