package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.soft.internal.shm.SharedMemory;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Port;
import io.reverbs.verbs.soft.internal.wire.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A device's listener, and the directory that tells which port a presented token leads to. */
public final class TcpWire implements Wire {
    /** A queue pair that can be dialled. */
    record Listing(int queuePair, long token, TcpPort port, Endpoint endpoint) {}

    private static final Logger LOG = LoggerFactory.getLogger(TcpWire.class);
    private static final int BACKLOG = 4096;
    private static final int MTU = 4096;

    final int busyPackets;
    final ServerSocketChannel listener;
    final Map<Integer, Listing> listings = new ConcurrentHashMap<>();

    private final SecureRandom random = new SecureRandom();
    private final InetAddress host;
    private final @Nullable SharedMemory sharedMemory;
    private final Path path;

    /**
     * Listens on {@code host}.
     *
     * @param sharedMemory null to keep every link on its socket
     * @param busyPackets the burst of packets that moves a link to shared memory; 0 moves it at once
     */
    public TcpWire(InetAddress host, int port, @Nullable SharedMemory sharedMemory, int busyPackets) {
        this.host = host;
        this.sharedMemory = sharedMemory;
        this.busyPackets = busyPackets;
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open();
            opened.bind(new InetSocketAddress(host, port), BACKLOG).configureBlocking(false);
        } catch (IOException e) {
            closeQuietly(opened);
            throw failure(
                    "Listening on " + host.getHostAddress() + " port " + port,
                    e,
                    "check reverbs.soft.host and reverbs.soft.port");
        }
        listener = opened;
        path = new Path(Gid.of(host.getAddress()), listener.socket().getLocalPort(), MTU);
    }

    @Override
    public String name() {
        return "tcp/" + path.gid() + "/" + path.lid();
    }

    @Override
    public Path path() {
        return path;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long random() {
        return random.nextLong();
    }

    @Override
    public Port openPort() {
        Selector selector = null;
        try {
            selector = Selector.open();
            return new TcpPort(this, selector);
        } catch (IOException e) {
            closeQuietly(selector);
            throw failure("Opening a selector", e, "check the limit on open files");
        }
    }

    @Override
    public void close() {
        closeQuietly(listener);
    }

    /** Null unless the peer's address shows that it is on this host. */
    @Nullable
    SharedMemory sharedMemoryWith(InetAddress peer) {
        return peer.isLoopbackAddress() || peer.equals(host) ? sharedMemory : null;
    }

    static void closeQuietly(@Nullable Closeable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (IOException e) {
            LOG.debug("Could not close {}", resource, e);
        }
    }

    private static VerbsException failure(String call, IOException cause, String remedy) {
        VerbsException failure = new VerbsException(call, VerbsException.EIO, cause.getMessage() + "; " + remedy);
        failure.initCause(cause);
        return failure;
    }
}
