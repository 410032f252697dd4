package io.reverbs.actors.internal.pairing;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Cause;
import io.reverbs.engine.OperationException;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.cm.ConnectionManager;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** How an open device connects its queue pairs. It owns the connection manager, which starts when first needed. */
public final class Pairings implements AutoCloseable {
    private final Device device;
    private final @Nullable Door door;
    private @Nullable ConnectionManager manager;
    private boolean closed;

    /** Blocks. Throws, leaving nothing open, if the device cannot pair as the settings say. */
    public Pairings(Device device, ReverbsSettings settings) {
        this.device = device;
        this.door = usesManager(settings) ? openDoor(settings) : null;
    }

    /** As in the configuration. Peers must agree on it. */
    public String name() {
        return door == null ? "direct" : "rdma-cm";
    }

    /** For one lane of a session that this end opened, if {@code outgoing}, or accepted. */
    public Pairing forLane(boolean outgoing, RandomGenerator random) {
        return door == null ? new DirectPairing() : new CmPairing(door, outgoing, random);
    }

    /** May block. */
    public synchronized ConnectionManager manager() {
        if (!hasManager()) {
            throw OperationException.refused(
                    Cause.UNSUPPORTED, "rdma_cm needs the ibverbs provider, and this engine has " + device.provider());
        }
        if (closed) {
            throw OperationException.refused(Cause.DEVICE_FAILED, "the device is closed");
        }
        if (manager == null) {
            manager = ConnectionManager.open();
        }
        return manager;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (manager != null) {
            manager.close();
        }
    }

    private boolean hasManager() {
        return device.provider().equals("ibverbs");
    }

    private boolean usesManager(ReverbsSettings settings) {
        boolean needed = device.capabilities().needsConnectionManager();
        return switch (settings.pairing()) {
            case AUTO -> needed;
            case DIRECT -> {
                require(!needed, "direct does not work on " + device.name() + ", which connects through rdma_cm only");
                yield false;
            }
            case RDMA_CM -> {
                require(hasManager(), "rdma-cm needs an RDMA device, and the provider is " + device.provider());
                yield true;
            }
        };
    }

    private static void require(boolean possible, String problem) {
        if (!possible) {
            throw new IllegalStateException("reverbs.pairing = " + problem + ". Set it to auto");
        }
    }

    private Door openDoor(ReverbsSettings settings) {
        try {
            Door opened = new Door(manager(), settings);
            opened.openOn(device.path());
            return opened;
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }
}
