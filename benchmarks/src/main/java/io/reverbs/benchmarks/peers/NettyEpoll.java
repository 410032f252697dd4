package io.reverbs.benchmarks.peers;

import static io.reverbs.benchmarks.peers.Addresses.ALL;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.util.ResourceLeakDetector;
import io.reverbs.benchmarks.harness.Load;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Responder;
import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Netty on epoll, with the handlers on the event loop: a write for each message, and a flush for each read burst. */
@SuppressWarnings("FutureReturnValueIgnored") // Writes use the void promise, which reports to exceptionCaught.
public final class NettyEpoll implements Subject {
    @Override
    public boolean available() {
        return Epoll.isAvailable();
    }

    @Override
    public Server serve(Trial trial, Consumer<Throwable> failure) throws InterruptedException {
        EventLoopGroup loop = loop();
        Channel listener = new ServerBootstrap()
                .group(loop)
                .channel(EpollServerSocketChannel.class)
                .childHandler(new Replier(trial, failure))
                .bind(LOOPBACK, 0)
                .sync()
                .channel();
        return new Server(Integer.toString(((InetSocketAddress) listener.localAddress()).getPort()), closing(loop));
    }

    @Override
    public Closeable connect(Trial trial, String address, Load load) throws InterruptedException {
        EventLoopGroup loop = loop();
        new Bootstrap()
                .group(loop)
                .channel(EpollSocketChannel.class)
                .handler(new Requester(trial, load))
                .connect(LOOPBACK, Integer.parseInt(address))
                .sync();
        return closing(loop);
    }

    private static EventLoopGroup loop() {
        System.setProperty("io.netty.buffer.checkAccessible", "false");
        System.setProperty("io.netty.buffer.checkBounds", "false");
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        return new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
    }

    private static Closeable closing(EventLoopGroup loop) {
        return () -> loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    /** Reads length-prefixed frames where they lie, without a slice for each. */
    private abstract static class Framed extends ByteToMessageDecoder {
        private final Consumer<Throwable> failure;

        Framed(Consumer<Throwable> failure) {
            this.failure = failure;
        }

        abstract void onFrame(ChannelHandlerContext context, long address, int length);

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            context.channel()
                    .config()
                    .setAllocator(PooledByteBufAllocator.DEFAULT)
                    .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(1024, 64 * 1024, 1024 * 1024));
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            while (in.readableBytes() >= Integer.BYTES) {
                int length = in.getInt(in.readerIndex());
                if (in.readableBytes() - Integer.BYTES < length) {
                    return;
                }
                onFrame(context, in.memoryAddress() + in.readerIndex() + Integer.BYTES, length);
                in.skipBytes(Integer.BYTES + length);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            failure.accept(cause);
        }

        static ByteBuf frame(Payload payload, long sequence) {
            int bytes = Integer.BYTES + payload.size();
            ByteBuf frame = PooledByteBufAllocator.DEFAULT.directBuffer(bytes).writeInt(payload.size());
            payload.write(ALL, frame.memoryAddress() + Integer.BYTES, sequence);
            return frame.writerIndex(bytes);
        }
    }

    private static final class Replier extends Framed {
        private final Responder responder;

        Replier(Trial trial, Consumer<Throwable> failure) {
            super(failure);
            this.responder = new Responder(new Payload(trial.size()));
        }

        @Override
        void onFrame(ChannelHandlerContext context, long address, int length) {
            context.write(frame(Payload.REPLY, responder.accept(ALL, address, length)), context.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) throws Exception {
            context.flush();
            super.channelReadComplete(context);
        }
    }

    private static final class Requester extends Framed {
        private final Load load;
        private final Window window;
        private final Payload payload;
        /** A frame is free again once its reply has come, so requests are sent without a copy. */
        private final ByteBuf[] frames;

        Requester(Trial trial, Load load) {
            super(load::fail);
            this.load = load;
            this.window = load.open();
            this.payload = new Payload(trial.size());
            this.frames = new ByteBuf[trial.depth()];
            for (int i = 0; i < frames.length; i++) {
                frames[i] = frame(payload, 0);
            }
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            Runnable send = () -> send(context);
            load.onSchedule(() -> context.executor().execute(send));
            send.run();
        }

        @Override
        void onFrame(ChannelHandlerContext context, long address, int length) {
            window.reply(ALL, address, length);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) throws Exception {
            send(context);
            super.channelReadComplete(context);
        }

        private void send(ChannelHandlerContext context) {
            for (int due = window.due(); due > 0; due--) {
                long sequence = window.next();
                ByteBuf frame = frames[(int) (sequence % frames.length)];
                payload.stamp(ALL, frame.memoryAddress() + Integer.BYTES, sequence);
                context.write(frame.retain().readerIndex(0), context.voidPromise());
            }
            context.flush();
        }
    }
}
