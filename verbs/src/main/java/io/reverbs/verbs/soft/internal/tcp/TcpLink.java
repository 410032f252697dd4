package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One TCP connection between two queue pairs. */
final class TcpLink implements Link, TcpPort.Selectable {
    /** How a turn at reading ended. */
    enum Turn {
        IDLE,
        BUSY,
        /** The endpoint stopped early, and wants to go first in the next poll. */
        DEFERRED
    }

    private static final Logger LOG = LoggerFactory.getLogger(TcpLink.class);

    /** Whether it is in its port's queue of links to serve. */
    boolean queued;

    private final TcpPort port;
    private final Endpoint endpoint;
    private final SocketChannel socket;
    private final SelectionKey key;
    private final SocketReader reader;
    private final SocketWriter writer;

    /** What is still to be said before the link can be used. */
    private @Nullable ByteBuffer hello;

    private boolean awaitingRoom;
    private boolean writeFailed;
    private boolean deferred;
    private boolean closed;

    TcpLink(TcpPort port, SocketChannel socket, Endpoint endpoint) throws IOException {
        this.port = port;
        this.socket = socket;
        this.endpoint = endpoint;
        this.reader = new SocketReader(socket, port.buffers);
        this.writer = new SocketWriter(socket, port.buffers);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        this.key = socket.register(port.selector, SelectionKey.OP_READ, this);
    }

    void dial(QueuePairAddress remote) throws IOException {
        hello = Doorman.hello(remote);
        key.interestOps(SelectionKey.OP_CONNECT);
        socket.connect(new InetSocketAddress(remote.path().gid().toInetAddress(), remote.path().lid()));
        finishDialling(hello);
    }

    @Override
    public void onSelected(SelectionKey selected) {
        try {
            if (hello != null) {
                if (finishDialling(hello)) {
                    endpoint.onWritable();
                }
                return;
            }
        } catch (IOException e) {
            LOG.debug("Could not connect: {}", e.getMessage());
            endpoint.onBroken();
            return;
        }
        int ready = selected.readyOps();
        if ((ready & SelectionKey.OP_READ) != 0) {
            port.enqueue(this);
        }
        if ((ready & SelectionKey.OP_WRITE) != 0) {
            resumeWriting();
        }
    }

    /** Lets the endpoint read what has come. */
    Turn serve() {
        if (closed) {
            return Turn.IDLE;
        }
        if (awaitingRoom) {
            resumeWriting();
        }
        boolean busy = !closed && (reader.beginTurn() || deferred);
        deferred = busy && !endpoint.onReadable();
        if (deferred) {
            return Turn.DEFERRED;
        }
        reader.endTurn();
        if (!closed && reader.hasEnded()) {
            endpoint.onBroken();
        }
        return busy && !closed ? Turn.BUSY : Turn.IDLE;
    }

    @Override
    public String medium() {
        return "tcp";
    }

    @Override
    public int maxPayload() {
        return Header.MAX_PAYLOAD;
    }

    @Override
    public boolean send(Header header, MemorySegment payload, long offset) {
        try {
            return hello == null && !writeFailed && writer.write(header, payload, offset);
        } catch (IOException e) {
            onWriteFailed(e);
            return false;
        }
    }

    @Override
    public void flush() {
        if (!writer.isBlocked()) {
            drain();
        }
        watchForRoom();
    }

    @Override
    public boolean receive(Header header) {
        return reader.receive(header);
    }

    @Override
    public int read(MemorySegment target, long offset, int length) {
        return reader.read(target, offset, length);
    }

    @Override
    public int skip(int length) {
        return reader.skip(length);
    }

    @Override
    public void close() {
        closed = true;
        reader.release();
        writer.release();
        TcpWire.closeQuietly(socket);
        port.onClosed(this);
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
        drain();
        if (!writer.isBlocked()) {
            endpoint.onWritable();
        }
        watchForRoom();
    }

    private void drain() {
        try {
            writer.flush();
        } catch (IOException e) {
            onWriteFailed(e);
        }
    }

    private void watchForRoom() {
        boolean wanted = writer.isBlocked() && !writeFailed;
        if (wanted != awaitingRoom && !closed) {
            awaitingRoom = wanted;
            key.interestOps(SelectionKey.OP_READ | (wanted ? SelectionKey.OP_WRITE : 0));
        }
    }

    /** The link breaks only once reading ends too, since the peer's last words may tell why. */
    private void onWriteFailed(IOException cause) {
        LOG.debug("Could not write: {}", cause.getMessage());
        writeFailed = true;
        writer.release();
        try {
            socket.shutdownOutput();
        } catch (IOException alreadyDead) {
            port.enqueue(this);
        }
    }
}
