package io.reverbs.verbs.soft;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.config.SoftSettings;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.soft.internal.core.SoftDevice;
import io.reverbs.verbs.soft.internal.shm.SharedMemory;
import io.reverbs.verbs.soft.internal.tcp.TcpWire;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Optional;

/** Soft providers on loopback. */
final class Providers {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final Path DEV_SHM = Path.of("/dev/shm");

    private Providers() {}

    static Provider soft(boolean sharedMemory) {
        return new SoftProvider(new SoftSettings(Optional.empty(), 0, sharedMemory), LOOPBACK);
    }

    /** Offers rings in {@code directory} with a link's first packet. */
    static Provider eagerSharedMemory(Path directory) {
        Optional<SharedMemory> memory = SharedMemory.in(directory);
        assumeTrue(memory.isPresent(), "Shared memory needs Linux");
        return events -> new SoftDevice(new TcpWire(LOOPBACK, 0, memory.get(), 0), events);
    }
}
