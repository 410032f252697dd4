package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.QueuePairAddress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts connections for one port and holds them until they say which queue pair they want. All ports of a device
 * watch its listener, so a connection may then be handed to another.
 *
 * <p>Strangers cost a bounded number of sockets for a bounded time. At the bound the oldest makes room, so they cannot
 * lock out a real peer, which speaks at once.
 */
final class Doorman {
    static final int MAX_STRANGERS = 512;
    static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final Logger LOG = LoggerFactory.getLogger(Doorman.class);
    /** "RVB", then the version of the wire format. */
    private static final int MAGIC = 0x52564201;

    private static final int HELLO_BYTES = 16;
    private static final int ACCEPTS_PER_PASS = 64;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A connection that has not yet presented a token. */
    private final class Stranger implements TcpPort.Selectable {
        final SocketChannel socket;
        final ByteBuffer hello = ByteBuffer.allocate(HELLO_BYTES);
        final long deadline = System.nanoTime() + PATIENCE_NANOS;

        Stranger(SocketChannel socket) {
            this.socket = socket;
        }

        @Override
        public void onSelected(SelectionKey key) {
            if (hear(this)) {
                strangers.remove(this);
            }
        }
    }

    private final TcpWire wire;
    private final Selector selector;
    private final SelectionKey listening;
    private final LinkedHashSet<Stranger> strangers = new LinkedHashSet<>();
    private boolean paused;
    private long resumeAt;

    Doorman(TcpWire wire, Selector selector) throws IOException {
        this.wire = wire;
        this.selector = selector;
        TcpPort.Selectable acceptor = _ -> accept();
        this.listening = wire.listener.register(selector, SelectionKey.OP_ACCEPT, acceptor);
    }

    /** What a dialler says first. */
    static ByteBuffer hello(QueuePairAddress remote) {
        return ByteBuffer.allocate(HELLO_BYTES)
                .putInt(MAGIC)
                .putInt(remote.number())
                .putLong(remote.token())
                .flip();
    }

    /** How long the port may sleep before {@link #expire} has work. */
    long nanosToNext(long now) {
        long nanos = strangers.isEmpty() ? Long.MAX_VALUE : strangers.getFirst().deadline - now;
        return paused ? Math.min(nanos, resumeAt - now) : nanos;
    }

    void expire(long now) {
        while (!strangers.isEmpty() && now - strangers.getFirst().deadline >= 0) {
            dismissOldest();
        }
        if (paused && now - resumeAt >= 0) {
            paused = false;
            listening.interestOps(SelectionKey.OP_ACCEPT);
        }
    }

    private void accept() {
        try {
            for (int i = 0; i < ACCEPTS_PER_PASS; i++) {
                SocketChannel socket = wire.listener.accept();
                if (socket == null) {
                    return;
                }
                receive(new Stranger(socket));
            }
        } catch (IOException e) {
            // Out of descriptors, most likely. The listener stays ready, so it must not be watched for a while.
            LOG.warn("{} cannot accept connections: {}", wire.name(), e.getMessage());
            paused = true;
            resumeAt = System.nanoTime() + PAUSE_NANOS;
            listening.interestOps(0);
        }
    }

    private void receive(Stranger stranger) {
        try {
            stranger.socket.configureBlocking(false);
            if (!hear(stranger)) {
                if (strangers.size() == MAX_STRANGERS) {
                    dismissOldest();
                }
                stranger.socket.register(selector, SelectionKey.OP_READ, stranger);
                strangers.add(stranger);
            }
        } catch (IOException e) {
            TcpWire.closeQuietly(stranger.socket);
        }
    }

    private void dismissOldest() {
        Stranger oldest = strangers.removeFirst();
        if (!hear(oldest)) {
            TcpWire.closeQuietly(oldest.socket);
        }
    }

    /** Returns whether the stranger is dealt with: admitted or dropped. */
    private boolean hear(Stranger stranger) {
        ByteBuffer hello = stranger.hello;
        try {
            if (stranger.socket.read(hello) >= 0 && hello.hasRemaining()) {
                return false;
            }
        } catch (IOException e) {
            LOG.trace("A connection to {} broke before it presented a token", wire.name(), e);
        }
        TcpWire.Listing listing =
                hello.hasRemaining() || hello.getInt(0) != MAGIC ? null : wire.listings.get(hello.getInt(4));
        if (listing == null || listing.token() != hello.getLong(8)) {
            LOG.debug("{} dropped a connection that presented no valid token", wire.name());
            TcpWire.closeQuietly(stranger.socket);
            return true;
        }
        SelectionKey key = stranger.socket.keyFor(selector);
        if (key != null && !listing.port().selector.equals(selector)) {
            key.cancel();
        } else if (key != null) {
            // The link takes this key over, since a cancelled one could not be replaced at once.
            key.interestOps(0).attach(null);
        }
        listing.port().admit(listing, stranger.socket);
        return true;
    }
}
