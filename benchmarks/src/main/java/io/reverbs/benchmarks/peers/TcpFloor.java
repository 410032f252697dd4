package io.reverbs.benchmarks.peers;

import static io.reverbs.benchmarks.harness.Payload.REPLY_BYTES;
import static io.reverbs.benchmarks.peers.Addresses.ALL;

import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The least that TCP can cost: a spinning socket, no framing, no copy in user space, and one write for each batch. */
public final class TcpFloor implements Subject {
    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) throws IOException {
        var listener = ServerSocketChannel.open().bind(loopback(0));
        listener.configureBlocking(false);
        String port = Integer.toString(listener.socket().getLocalPort());
        return new Server(port, new Spinner(new Replier(trial, listener), failure, listener));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) throws IOException {
        SocketChannel socket = tuned(SocketChannel.open(loopback(Integer.parseInt(address))));
        Window window = load.open();
        var requests = new Outbox(new Payload(trial.size()), trial.depth());
        var replies = new Inbox(REPLY_BYTES, trial.depth());
        Spinner.Pass pass = () -> {
            for (int due = Math.min(window.due(), requests.room()); due > 0; due--) {
                requests.add(window.next());
            }
            requests.flush(socket);
            int count = replies.read(socket);
            for (int i = 0; i < count; i++) {
                window.reply(ALL, replies.take(), REPLY_BYTES);
            }
            return count > 0;
        };
        return new Spinner(pass, load::fail, socket);
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(LOOPBACK), port);
    }

    private static SocketChannel tuned(SocketChannel socket) throws IOException {
        socket.configureBlocking(false);
        return socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    private static final class Replier implements Spinner.Pass {
        private final ServerSocketChannel listener;
        private final Responder responder;
        private final Inbox requests;
        private final Outbox replies;
        private @Nullable SocketChannel socket;

        Replier(Trial trial, ServerSocketChannel listener) {
            this.listener = listener;
            this.responder = new Responder(new Payload(trial.size()));
            this.requests = new Inbox(trial.size(), trial.depth());
            this.replies = new Outbox(Payload.REPLY, trial.depth());
        }

        @Override
        public boolean run() throws IOException {
            if (socket == null) {
                SocketChannel accepted = listener.accept();
                socket = accepted == null ? null : tuned(accepted);
                return false;
            }
            int count = Math.min(requests.read(socket), replies.room());
            for (int i = 0; i < count; i++) {
                replies.add(responder.accept(ALL, requests.take(), requests.size));
            }
            replies.flush(socket);
            return count > 0;
        }
    }

    /** A buffer of whole messages, small enough to stay in the cache. It starts over whenever all of it is used up. */
    private abstract static class Box {
        private static final int PREFERRED_BYTES = 1024 * 1024;

        final int size;
        final ByteBuffer buffer;
        final long address;

        Box(int size, int depth) {
            this.size = size;
            this.buffer = ByteBuffer.allocateDirect(Math.clamp(PREFERRED_BYTES / size, 1, depth) * size);
            this.address = MemorySegment.ofBuffer(buffer).address();
        }
    }

    private static final class Inbox extends Box {
        private int taken;

        Inbox(int size, int depth) {
            super(size, depth);
        }

        /** Returns how many whole messages wait. */
        int read(SocketChannel socket) throws IOException {
            if (taken == buffer.position()) {
                buffer.clear();
                taken = 0;
            }
            socket.read(buffer);
            return (buffer.position() - taken) / size;
        }

        /** Returns the address of the next message. */
        long take() {
            taken += size;
            return address + taken - size;
        }
    }

    private static final class Outbox extends Box {
        private final Payload payload;
        private int filled;

        Outbox(Payload payload, int depth) {
            super(payload.size(), depth);
            this.payload = payload;
            for (int at = 0; at < buffer.capacity(); at += size) {
                payload.write(ALL, address + at, 0);
            }
        }

        int room() {
            return (buffer.capacity() - filled) / size;
        }

        void add(long sequence) {
            payload.stamp(ALL, address + filled, sequence);
            filled += size;
        }

        void flush(SocketChannel socket) throws IOException {
            if (filled > 0) {
                socket.write(buffer.limit(filled));
                if (!buffer.hasRemaining()) {
                    buffer.clear();
                    filled = 0;
                }
            }
        }
    }
}
