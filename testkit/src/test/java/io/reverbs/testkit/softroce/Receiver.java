package io.reverbs.testkit.softroce;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.reverbs.actors.Engine;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Checks that each record is the next and is whole. Its count is in a mapped file, so it outlives the process. */
final class Receiver implements SessionHandler {
    /** A request is one of these, as a byte. Each is answered with the count of records and the grant's address. */
    enum Order {
        REPORT(""),
        START_LOSS("tc qdisc add dev rdma0 root netem loss 5%"),
        STOP_LOSS("tc qdisc del dev rdma0 root"),
        CUT_LINK("ip link set rdma0 down; sleep 6; ip link set rdma0 up"),
        DIE("kill -9 $PPID");

        final String command;

        Order(String command) {
            this.command = command;
        }
    }

    private final MemorySegment count;
    private final Buffer granted;
    private final CompletableFuture<SessionEvent.Closed> closed = new CompletableFuture<>();
    private RemoteAddress address;

    private Receiver(MemorySegment count, Buffer granted) {
        this.count = count;
        this.granted = granted;
    }

    static void main(String[] arguments) throws IOException {
        Engine engine = Guest.startEngine();
        try (FileChannel file = FileChannel.open(Path.of(arguments[0]), CREATE, READ, WRITE);
                Buffer granted = engine.lease(Records.WRITTEN_BYTES + Long.BYTES)
                        .toCompletableFuture()
                        .join()) {
            Receiver receiver = new Receiver(file.map(FileChannel.MapMode.READ_WRITE, 0, 8, Arena.global()), granted);
            engine.bind("records", _ -> receiver);
            SessionEvent.Closed end = receiver.closed.join();
            Guest.check(end.reason() == CloseReason.GRACEFUL, end.toString());
        }
        System.exit(0);
    }

    @Override
    public void onOpen(LoopSession session) {
        address = session.grant(
                        granted.all(), GrantTerms.READ_WRITE.withAtomic().withExclusive())
                .address();
    }

    @Override
    public void onMessage(LoopSession session, Message message) {
        byte[] record = message.toByteArray();
        if (record.length == 0) {
            record = new byte[Records.WRITTEN_BYTES];
            granted.get(0, record, 0, record.length);
        }
        long next = count.get(JAVA_LONG, 0);
        Records.check(record, next);
        count.set(JAVA_LONG, 0, next + 1);
    }

    @Override
    public void onRequest(LoopSession session, long requestId, Message request) {
        Order order = Order.values()[request.getByte(0)];
        if (order != Order.REPORT) {
            Thread.ofPlatform().start(() -> Guest.shell(order.command));
        }
        ByteBuffer reply = ByteBuffer.allocate(Long.BYTES + RemoteAddress.BYTES).putLong(count.get(JAVA_LONG, 0));
        session.reply(requestId, Payload.of(address.writeTo(reply).array()));
    }

    @Override
    public void onClosed(LoopSession session, SessionEvent.Closed end) {
        closed.complete(end);
    }
}
