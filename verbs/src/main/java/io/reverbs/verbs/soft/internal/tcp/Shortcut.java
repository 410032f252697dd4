package io.reverbs.verbs.soft.internal.tcp;

import io.reverbs.verbs.soft.internal.shm.RingFile;
import io.reverbs.verbs.soft.internal.shm.SharedMemory;
import io.reverbs.verbs.soft.internal.wire.Header;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one link from its socket to shared memory, once it is busy.
 *
 * <p>The dialler makes a ring file and sends OFFER. The other end answers DECLINE, or maps it and answers SWITCH, to
 * which the dialler answers SWITCH too. A SWITCH is its sender's last packet on the socket, so each direction changes
 * over between two packets, and nothing waits. From then on the socket carries only BELL, to wake a sleeper.
 */
final class Shortcut {
    static final int OFFER = Header.FIRST_WIRE_KIND;
    static final int DECLINE = OFFER + 1;
    static final int SWITCH = OFFER + 2;
    static final int BELL = OFFER + 3;

    private enum Stage {
        /** A dialler on the peer's host, measuring the traffic. */
        WATCHING,
        /** The end that was dialled. */
        OPEN_TO_OFFERS,
        OFFERED,
        ACCEPTED,
        SETTLED
    }

    private static final Logger LOG = LoggerFactory.getLogger(Shortcut.class);
    private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    /** A payload of this size counts as one more packet. */
    private static final int BYTES_PER_PACKET = 16 * 1024;

    private final TcpLink link;
    private final TcpWire wire;
    private final @Nullable SharedMemory memory;
    private Stage stage;
    private @Nullable RingFile file;
    private long name;
    private long windowStart = System.nanoTime();
    private int packets;

    Shortcut(TcpLink link, TcpWire wire, InetAddress peer, boolean dialler) {
        this.link = link;
        this.wire = wire;
        this.memory = wire.sharedMemoryWith(peer);
        this.stage = !dialler ? Stage.OPEN_TO_OFFERS : memory == null ? Stage.SETTLED : Stage.WATCHING;
    }

    /** Counts a packet that crossed the socket, either way. */
    void count(Header header) {
        if (stage != Stage.WATCHING || memory == null) {
            return;
        }
        packets += 1 + header.length / BYTES_PER_PACKET;
        if (packets >= wire.busyPackets) {
            long now = System.nanoTime();
            if (wire.busyPackets == 0 || (now - windowStart <= WINDOW_NANOS && link.port.rings.takeTurn(now))) {
                offer(memory);
            }
            windowStart = now;
            packets = 0;
        }
    }

    /** Returns false for a packet that is not one of these, or is out of turn. */
    boolean handle(Header header) {
        if (header.length != 0) {
            return false;
        }
        if (header.kind == OFFER && stage == Stage.OPEN_TO_OFFERS) {
            consider(header.address, (long) header.key << 32 | Integer.toUnsignedLong(header.immediate));
        } else if (header.kind == DECLINE && stage == Stage.OFFERED) {
            close();
        } else if (header.kind == SWITCH && file != null && stage != Stage.SETTLED) {
            if (stage == Stage.OFFERED) {
                link.switchOutput(file.writer());
            }
            link.switchInput(file.reader());
            stage = Stage.SETTLED;
            LOG.debug("{} moved a connection to shared memory", wire.name());
        } else {
            return false;
        }
        return true;
    }

    void close() {
        if (stage == Stage.OFFERED && memory != null) {
            memory.unlink(name);
        }
        if (file != null) {
            link.port.rings.retire(file);
            file = null;
        }
        stage = Stage.SETTLED;
    }

    private void offer(SharedMemory files) {
        name = wire.random();
        long secret = wire.random();
        try {
            file = files.create(name, secret);
            Header offer = new Header().reset(OFFER);
            offer.address = name;
            offer.key = (int) (secret >>> 32);
            offer.immediate = (int) secret;
            stage = Stage.OFFERED;
            link.say(offer);
        } catch (IOException e) {
            stayOnSocket(e.toString());
        }
    }

    private void consider(long offered, long secret) {
        try {
            if (memory == null) {
                throw new IOException("Shared memory is off, or the peer is on another host");
            }
            file = memory.open(offered, secret);
            stage = Stage.ACCEPTED;
            link.switchOutput(file.writer());
        } catch (IOException e) {
            stayOnSocket(e.toString());
            link.say(new Header().reset(DECLINE));
        }
    }

    private void stayOnSocket(String reason) {
        stage = Stage.SETTLED;
        LOG.debug("{} keeps a connection on TCP: {}", wire.name(), reason);
    }
}
