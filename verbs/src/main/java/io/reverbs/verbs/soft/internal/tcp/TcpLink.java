package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.soft.internal.shm.RingReader;
import io.reverbs.verbs.soft.internal.shm.RingWriter;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One TCP connection between two queue pairs. Each direction may change over to a ring; see {@link Shortcut}. */
final class TcpLink implements Link, TcpPort.Selectable {
    /** How a turn at reading ended. */
    enum Turn {
        DONE,
        /** Packets came over the socket, so more are likely to. */
        READ_SOCKET,
        /** The endpoint stopped early, and wants to go first in the next poll. */
        DEFERRED
    }

    private static final Logger LOG = LoggerFactory.getLogger(TcpLink.class);

    final TcpPort port;
    /** Whether it is in its port's queue of links to serve. */
    boolean queued;

    private final Endpoint endpoint;
    private final SocketChannel socket;
    private final SelectionKey key;
    private final SocketReader reader;
    private final SocketWriter writer;
    private final Shortcut shortcut;

    /** What is still to be said before the link can be used. */
    private @Nullable ByteBuffer hello;

    private @Nullable RingReader ringIn;
    private @Nullable RingWriter ringOut;
    private boolean ringsWatched;
    private boolean ringsUsed;
    private boolean bellRang;
    private boolean awaitingRoom;
    private boolean deferred;
    private boolean closed;

    /** Dials {@code remote}, or if that is null, takes over a socket that has presented its token. */
    TcpLink(TcpPort port, SocketChannel socket, Endpoint endpoint, @Nullable QueuePairAddress remote)
            throws IOException {
        this.port = port;
        this.socket = socket;
        this.endpoint = endpoint;
        this.reader = new SocketReader(socket, port.buffers);
        this.writer = new SocketWriter(socket, port.buffers);
        InetAddress peer = remote == null
                ? socket.socket().getInetAddress()
                : remote.path().gid().toInetAddress();
        this.shortcut = new Shortcut(this, port.wire, peer, remote != null);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        this.key =
                socket.register(port.selector, remote == null ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, this);
        if (remote != null) {
            hello = Doorman.hello(remote);
            socket.connect(new InetSocketAddress(peer, remote.path().lid()));
            finishDialling(hello);
        }
    }

    @Override
    public void onSelected(SelectionKey selected) {
        if (hello == null) {
            bellRang = true;
            port.enqueue(this);
            return;
        }
        try {
            if (finishDialling(hello)) {
                endpoint.onWritable();
            }
        } catch (IOException e) {
            LOG.debug("Could not connect: {}", e.getMessage());
            endpoint.onBroken();
        }
    }

    /** Lets the endpoint write what it could not, and read what has come. */
    Turn serve() {
        if (!closed && (awaitingRoom || (ringOut != null && ringOut.isUnblocked()))) {
            resumeWriting();
        }
        if (closed) {
            return Turn.DONE;
        }
        return ringIn == null ? serveSocket() : serveRing(ringIn);
    }

    boolean hasRingWork() {
        return (ringIn != null && ringIn.hasRecord()) || (ringOut != null && ringOut.isUnblocked());
    }

    /** Asks the peer to ring from now on, unless there is work or, if not forced, was some since the last call. */
    boolean doze(boolean force) {
        boolean idle = force || !ringsUsed;
        ringsUsed = false;
        if (idle) {
            if (ringIn != null) {
                ringIn.fallAsleep();
            }
            if (ringOut != null) {
                ringOut.fallAsleep();
            }
            ringsWatched = hasRingWork();
        }
        return !ringsWatched;
    }

    /** Sends one of the wire's own packets over the socket. */
    void say(Header header) {
        writer.force(header);
        flushSocket();
    }

    void switchOutput(RingWriter ring) {
        say(new Header().reset(Shortcut.SWITCH));
        ringOut = ring;
    }

    void switchInput(RingReader ring) {
        ringIn = ring;
        ring.beginTurn();
        reader.release();
        port.stopReading(this);
        watchRings();
    }

    @Override
    public String medium() {
        return ringIn == null ? "tcp" : "shm";
    }

    @Override
    public int maxPayload() {
        return ringOut == null ? writer.maxPayload() : RingWriter.MAX_PAYLOAD;
    }

    @Override
    public boolean send(Header header, MemorySegment payload, long offset) {
        if (ringOut != null) {
            boolean written = ringOut.write(header, payload, offset);
            watchRings();
            return written;
        }
        boolean written = hello == null && writer.write(header, payload, offset);
        if (written) {
            shortcut.count(header);
        }
        return written;
    }

    @Override
    public void flush() {
        if (ringOut == null) {
            flushSocket();
        } else if (ringOut.flush()) {
            ringBell();
        }
    }

    @Override
    public boolean receive(Header header) {
        while (ringIn == null) {
            if (!reader.receive(header)) {
                return false;
            }
            if (header.kind < Header.FIRST_WIRE_KIND || !shortcut.handle(header)) {
                shortcut.count(header);
                return true;
            }
        }
        return ringIn.receive(header);
    }

    @Override
    public int read(MemorySegment target, long offset, int length) {
        return ringIn == null ? reader.read(target, offset, length) : ringIn.read(target, offset, length);
    }

    @Override
    public int skip(int length) {
        return ringIn == null ? reader.skip(length) : ringIn.skip(length);
    }

    @Override
    public void close() {
        closed = true;
        reader.release();
        writer.release();
        shortcut.close();
        TcpWire.closeQuietly(socket);
        port.stopReading(this);
        if (ringsWatched) {
            port.rings.forget(this);
        }
    }

    private Turn serveSocket() {
        boolean busy = reader.beginTurn() || deferred;
        deferred = busy && !endpoint.onReadable();
        if (deferred) {
            return Turn.DEFERRED;
        }
        reader.endTurn();
        if (closed) {
            return Turn.DONE;
        }
        if (ringIn != null) {
            return endRingTurn(ringIn);
        }
        if (reader.hasEnded()) {
            endpoint.onBroken();
            return Turn.DONE;
        }
        return busy ? Turn.READ_SOCKET : Turn.DONE;
    }

    private Turn serveRing(RingReader ring) {
        if (bellRang) {
            bellRang = false;
            port.selectSoon();
            reader.discard();
        }
        watchRings();
        ring.beginTurn();
        deferred = !endpoint.onReadable();
        return closed ? Turn.DONE : endRingTurn(ring);
    }

    private Turn endRingTurn(RingReader ring) {
        if (ring.endTurn()) {
            ringBell();
        }
        if (deferred) {
            return Turn.DEFERRED;
        }
        if (ring.isCorrupt() || (reader.hasEnded() && !ring.hasRecord())) {
            endpoint.onBroken();
        }
        return Turn.DONE;
    }

    private void watchRings() {
        ringsUsed = true;
        if (!ringsWatched) {
            ringsWatched = true;
            port.rings.watch(this);
            if (ringIn != null) {
                ringIn.wake();
            }
            if (ringOut != null) {
                ringOut.wake();
            }
        }
    }

    /** Bytes that still wait for the socket will wake the peer as well as a bell would. */
    private void ringBell() {
        if (!writer.isBlocked()) {
            say(port.bell);
        }
    }

    private boolean finishDialling(ByteBuffer greeting) throws IOException {
        if (!socket.finishConnect()) {
            return false;
        }
        socket.write(greeting);
        if (greeting.hasRemaining()) {
            throw new IOException("A new socket had no room for the token");
        }
        hello = null;
        key.interestOps(SelectionKey.OP_READ);
        return true;
    }

    private void resumeWriting() {
        writer.flush();
        if (ringOut != null) {
            ringOut.forgetRefusal();
        }
        if (ringOut != null || !writer.isBlocked()) {
            endpoint.onWritable();
        }
        if (!closed) {
            flushSocket();
        }
    }

    private void flushSocket() {
        if (!writer.isBlocked()) {
            writer.flush();
        }
        if (writer.isBlocked()) {
            port.selectSoon();
        }
        if (awaitingRoom != writer.isBlocked()) {
            awaitingRoom = writer.isBlocked();
            key.interestOps(SelectionKey.OP_READ | (awaitingRoom ? SelectionKey.OP_WRITE : 0));
        }
    }
}
