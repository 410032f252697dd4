package io.reverbs.samples.pingpong;

import io.reverbs.actors.plain.PlainConnection;
import io.reverbs.samples.plain.Station;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePairAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Exchanges addresses over TCP, as C strings of {@code lid:number:psn:gid} in hex, and connects the queue pair. */
final class Introduction {
    private static final Pattern ADDRESS =
            Pattern.compile("(\\p{XDigit}{4}):(\\p{XDigit}{6}):(\\p{XDigit}{6}):(\\p{XDigit}{32})\0");
    private static final int ADDRESS_BYTES = 52;
    private static final String DONE = "done\0";
    private static final int TIMEOUT_MILLIS = 30_000;

    private final PlainConnection connection;
    private final int mtu;

    Introduction(PlainConnection connection, int mtu) {
        this.connection = connection;
        this.mtu = mtu;
    }

    void callServer(InetSocketAddress server) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(server, TIMEOUT_MILLIS);
            write(socket, ownAddress());
            connectTo(read(socket, ADDRESS_BYTES));
            write(socket, DONE);
        }
    }

    /** It connects before it answers, since the client sends as soon as it has the answer. */
    void awaitClient(InetSocketAddress local, Consumer<InetSocketAddress> listening) throws IOException {
        try (ServerSocket listener = new ServerSocket(local.getPort(), 1, local.getAddress())) {
            listening.accept(new InetSocketAddress(local.getAddress(), listener.getLocalPort()));
            try (Socket socket = listener.accept()) {
                connectTo(read(socket, ADDRESS_BYTES));
                write(socket, ownAddress());
                read(socket, DONE.length());
            }
        }
    }

    private String ownAddress() {
        QueuePairAddress own = connection.address();
        String gid = HexFormat.of().formatHex(own.path().gid().toBytes());
        return "%04x:%06x:%06x:%s\0".formatted(own.path().lid(), own.number(), own.psn(), gid);
    }

    private void connectTo(String address) throws ProtocolException {
        Matcher fields = ADDRESS.matcher(address);
        if (!fields.matches()) {
            throw new ProtocolException("the peer is not ibv_rc_pingpong: it sent no queue pair's address");
        }
        Path path = new Path(
                Gid.of(HexFormat.of().parseHex(fields.group(4))), HexFormat.fromHexDigits(fields.group(1)), mtu);
        Station.await(connection.connect(new QueuePairAddress(
                path, HexFormat.fromHexDigits(fields.group(2)), HexFormat.fromHexDigits(fields.group(3)), 1, 0)));
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(StandardCharsets.US_ASCII));
    }

    private static String read(Socket socket, int length) throws IOException {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        byte[] bytes = socket.getInputStream().readNBytes(length);
        if (bytes.length < length) {
            throw new ProtocolException("the peer hung up; on RoCE, ibv_rc_pingpong needs -g with a GID index");
        }
        return new String(bytes, StandardCharsets.US_ASCII);
    }
}
