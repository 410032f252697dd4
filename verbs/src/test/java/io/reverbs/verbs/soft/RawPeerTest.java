package io.reverbs.verbs.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.TwoEnds;
import io.reverbs.verbs.soft.internal.shm.RingFile;
import io.reverbs.verbs.soft.internal.shm.SharedMemory;
import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A plain socket plays the peer of a queue pair on b. */
class RawPeerTest extends TwoEnds {
    private static final int MAGIC = 0x52564201;
    private static final int OFFER = 128;
    private static final int SWITCH = 130;
    /** Below any real queue pair's number, so that the real one waits to be dialled. */
    private static final int PEER = 2;

    private static final int GRANT_OFFSET = 4096;
    private static final int GRANT_BYTES = 4096;

    RawPeerTest() {
        super(() -> Providers.soft(true));
    }

    @Test
    void aConnectionWithTheWrongTokenIsDropped() throws IOException {
        QueuePairAddress address = awaitPeer(b.newQueuePair());
        try (SocketChannel socket = dial(address, address.token() + 1)) {
            assertThat(bytesUntilClosed(socket)).isZero();
        }
    }

    @Test
    void silentStrangersAreBoundedAndLockNobodyOut() throws IOException {
        InetSocketAddress listener =
                new InetSocketAddress(Providers.LOOPBACK, b.device.path().lid());
        SocketChannel first = b.own(SocketChannel.open(listener));
        for (int i = 0; i < 600; i++) {
            b.own(SocketChannel.open(listener));
            expectNothing(b);
        }
        assertThat(bytesUntilClosed(first)).isZero();

        qa = a.newQueuePair();
        // The lower number dials, so skipping one makes the link come in through the crowded listener.
        b.newQueuePair().close();
        qb = b.newQueuePair();
        connect(qa, qb);
        expectTraffic(qa, qb);
    }

    @Test
    void anIdleQueuePairReportsAConnectionThatDies() throws IOException {
        QueuePair queuePair = b.newQueuePair();
        QueuePairAddress address = awaitPeer(queuePair);
        try (SocketChannel socket = dial(address, address.token())) {
            socket.write(ByteBuffer.wrap(ready()));
            until("the link", () -> SoftProvider.medium(queuePair).equals(Optional.of("tcp")));
        }
        expectState(queuePair, QueuePair.State.ERROR);
        assertThat(b.events).containsExactly(new DeviceEvent(DeviceEvent.Kind.QUEUE_PAIR_ERROR, queuePair.number()));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Shared memory needs Linux")
    void aDeadPeersLastRecordIsDeliveredAndItsDeathIsNoticedThroughTheSocket() throws IOException {
        QueuePair queuePair = b.newQueuePair();
        QueuePairAddress address = awaitPeer(queuePair);
        queuePair.post(receives().receive(1));
        Header offer = new Header().reset(OFFER);
        offer.address = address.token();
        RingFile rings = b.own(SharedMemory.in(Providers.DEV_SHM).orElseThrow().create(offer.address, 0));
        try (SocketChannel socket = dial(address, address.token())) {
            for (byte[] packet : List.of(ready(), encode(offer), encode(new Header().reset(SWITCH)))) {
                socket.write(ByteBuffer.wrap(packet));
            }
            until("the switch", () -> SoftProvider.medium(queuePair).equals(Optional.of("shm")));
            Header send = new Header().reset(Opcode.SEND.ordinal());
            send.flags = Header.FIRST;
            rings.writer().write(send, MemorySegment.NULL, 0);
        }
        expect(b, 1);
        expectState(queuePair, QueuePair.State.ERROR);
    }

    @Test
    void aRefusedConnectionFailsItsWorkWithoutWaitingForTheTimers() {
        QueuePairAddress address = new QueuePairAddress(b.device.path(), 1000, 0, 1, 1);
        QueuePair queuePair = a.newQueuePair(new QueuePairSettings(End.DEPTH, 0, 7, 7, 12));
        queuePair.toInit(0);
        queuePair.toReadyToReceive(address);
        queuePair.toReadyToSend();
        queuePair.post(sends().send(1));
        expect(a, 1, Status.RETRY_EXCEEDED);
    }

    @Test
    void whateverAPeerSendsReachesOnlyWhatItWasGrantedAndCostsOnlyItsConnection() throws IOException {
        connect();
        MemorySegment granted = b.region.memory().asSlice(GRANT_OFFSET, GRANT_BYTES);
        MemoryRegion grant = b.own(b.domain.register(granted, End.ALL_ACCESS));
        byte[] untouched = b.fill(0, End.REGION_BYTES);
        CompletionQueue completions = b.own(b.channel.createQueue(64));
        QueuePair victim = b.own(b.domain.createQueuePair(new QueuePairSpec(completions, null, 8, 1, End.PATIENT)));
        CompletionBatch batch = new CompletionBatch(64);
        Set<Status> outcomes = new LinkedHashSet<>();
        for (int seed = 0; seed < 500; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            QueuePairAddress address = awaitPeer(victim);
            victim.post(receives().receive(1).scatter(grant, 0, 300).receive(2).scatter(grant, 4000, 96));
            victim.post(sends().read(3, 0, 0).local(grant, 3900, 196).send(4).local(grant, 0, 8));
            try (SocketChannel socket = dial(address, address.token())) {
                ByteBuffer stream = ByteBuffer.wrap(randomPackets(random, grant));
                while (stream.hasRemaining() && victim.query().state() != QueuePair.State.ERROR) {
                    int piece = Math.min(stream.remaining(), 1 + random.nextInt(200));
                    stream.position(stream.position() + socket.write(stream.slice(stream.position(), piece)));
                    b.channel.await(0);
                }
            }
            while (victim.query().state() != QueuePair.State.ERROR) {
                b.channel.await(PATIENCE_NANOS);
            }
            for (int i = 0, count = completions.poll(batch); i < count; i++) {
                outcomes.add(batch.status(i));
            }
            victim.toReset();
        }

        assertThat(outcomes).contains(Status.SUCCESS, Status.BAD_RESPONSE, Status.LOCAL_LENGTH, Status.RETRY_EXCEEDED);
        assertThat(granted.toArray(JAVA_BYTE)).isNotEqualTo(Arrays.copyOfRange(untouched, 4096, 8192));
        MemorySegment.copy(untouched, GRANT_OFFSET, granted, JAVA_BYTE, 0, GRANT_BYTES);
        assertThat(b.bytes(0, End.REGION_BYTES)).isEqualTo(untouched);
        expectTraffic(qa, qb);
    }

    /** Packets that are nearly right, since only those get past the first checks. */
    private static byte[] randomPackets(SplittableRandom random, MemoryRegion grant) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        stream.writeBytes(ready());
        int[] others = {Header.ACK, Header.RESPONSE, Header.RESPONSE, Header.NAK, Header.READY, 128, 129, 130, 131};
        for (int psn = 0, i = 0; i < 8; i++) {
            boolean request = random.nextInt(4) > 0;
            Header header = new Header().reset(request ? random.nextInt(7) : others[random.nextInt(others.length)]);
            boolean atomic = header.kind == 5 || header.kind == 6;
            header.psn = request ? psn++ : 0;
            header.flags = Header.FIRST | (random.nextBoolean() ? Header.ACK_WANTED : 0);
            header.total = atomic ? 8 : random.nextInt(250);
            header.length = atomic ? 16 : header.kind < 4 || header.kind == Header.RESPONSE ? header.total : 0;
            header.key = request ? grant.remoteKey() : random.nextInt(24);
            header.address = grant.memory().address() + 8L * random.nextInt(-20, GRANT_BYTES / 8 + 20);
            byte[] bytes = encode(header);
            if (random.nextInt(4) == 0) {
                bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
            }
            byte[] payload = new byte[header.length];
            random.nextBytes(payload);
            stream.writeBytes(bytes);
            stream.writeBytes(payload);
        }
        return stream.toByteArray();
    }

    private QueuePairAddress awaitPeer(QueuePair queuePair) {
        QueuePairAddress address = queuePair.toInit(0);
        queuePair.toReadyToReceive(new QueuePairAddress(a.device.path(), PEER, 0, 4, 2));
        queuePair.toReadyToSend();
        return address;
    }

    private static SocketChannel dial(QueuePairAddress address, long token) throws IOException {
        SocketChannel socket = SocketChannel.open(
                new InetSocketAddress(Providers.LOOPBACK, address.path().lid()));
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        socket.write(ByteBuffer.allocate(16)
                .putInt(MAGIC)
                .putInt(address.number())
                .putLong(token)
                .flip());
        return socket;
    }

    private static byte[] ready() {
        Header header = new Header().reset(Header.READY);
        header.key = PEER;
        return encode(header);
    }

    private static byte[] encode(Header header) {
        byte[] bytes = new byte[Header.BYTES];
        header.encode(MemorySegment.ofArray(bytes), 0);
        return bytes;
    }

    private int bytesUntilClosed(SocketChannel socket) throws IOException {
        socket.configureBlocking(false);
        ByteBuffer received = ByteBuffer.allocate(1024);
        until("the connection to close", () -> {
            try {
                return socket.read(received) < 0;
            } catch (IOException reset) {
                return true;
            }
        });
        return received.position();
    }
}
