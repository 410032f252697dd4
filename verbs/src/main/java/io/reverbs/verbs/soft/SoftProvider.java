package io.reverbs.verbs.soft;

import io.reverbs.config.SoftSettings;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.soft.internal.core.SoftDevice;
import io.reverbs.verbs.soft.internal.core.SoftQueuePair;
import io.reverbs.verbs.soft.internal.shm.SharedMemory;
import io.reverbs.verbs.soft.internal.tcp.TcpWire;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The provider that needs no RDMA device. Each device that it opens listens on one TCP port.
 *
 * <p>It has no thread: queue pairs move while their completion channel is polled or awaited. Memory from a confined
 * arena works only if that happens on the arena's thread.
 */
public final class SoftProvider implements Provider {
    /** Within a fifth of a second, so that heartbeats and occasional messages never make a link grow. */
    private static final int BUSY_PACKETS = 256;

    private final SoftSettings settings;
    private final InetAddress host;

    /** Devices listen on {@code host} and give it to their peers, so it cannot be the wildcard address. */
    public SoftProvider(SoftSettings settings, InetAddress host) {
        if (host.isAnyLocalAddress()) {
            throw new IllegalArgumentException("Peers cannot connect to " + host.getHostAddress()
                    + "; set reverbs.soft.host to one address of this machine");
        }
        this.settings = settings;
        this.host = host;
    }

    @Override
    public Device open(Consumer<DeviceEvent> events) {
        SharedMemory memory =
                settings.sharedMemory() ? SharedMemory.in(Path.of("/dev/shm")).orElse(null) : null;
        return new SoftDevice(new TcpWire(host, settings.port(), memory, BUSY_PACKETS), events);
    }

    /**
     * What carries a queue pair's traffic now: {@code tcp}, {@code shm}, or {@code none} while it is not connected.
     * Empty for another provider's queue pair. Any thread may ask.
     */
    public static Optional<String> medium(QueuePair queuePair) {
        return queuePair instanceof SoftQueuePair soft ? Optional.of(soft.medium()) : Optional.empty();
    }
}
