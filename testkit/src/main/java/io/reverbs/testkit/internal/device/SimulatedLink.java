package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.Traffic;
import io.reverbs.testkit.internal.Alarm;
import io.reverbs.testkit.internal.Network;
import io.reverbs.testkit.internal.World;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Link;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection between two queue pairs. A packet that cannot cross waits, which stands for its
 * retransmission, and is lost once its sender has stopped. One that has left arrives, whatever becomes of its sender.
 */
final class SimulatedLink implements Link {
    private static final int PAYLOAD = 4096;
    /** So few that the memory of a long or late request is read only when its turn has come. */
    private static final int MOST_IN_FLIGHT = 8;

    private static final long LATENCY_NANOS = 4_000;

    private record Packet(MemorySegment bytes, long due) {}

    final SimulatedPort.Station station;

    private final SimulatedPort port;
    private final World world;
    private final ArrayDeque<Packet> outgoing = new ArrayDeque<>();
    private final ArrayDeque<Packet> arrived = new ArrayDeque<>();
    private final Alarm arrival;
    private final Runnable retry = this::carry;
    private @Nullable SimulatedLink peer;
    private Network.Route route = new Network.Route();
    private MemorySegment reading = MemorySegment.NULL;
    private long position;
    private boolean accepted;
    private boolean refused;
    private boolean closed;

    SimulatedLink(SimulatedPort port, SimulatedPort.Station station, boolean dialled) {
        this.port = port;
        this.world = port.card.world;
        this.station = station;
        this.accepted = dialled;
        this.arrival = new Alarm(world.scheduler, retry);
    }

    void join(SimulatedLink other) {
        leadTo(other);
        other.leadTo(this);
    }

    /** Tells the core what has happened. Returns false if it stopped early. */
    boolean serve() {
        if (!accepted) {
            accepted = true;
            station.endpoint.onAccepted(this);
        }
        if (!closed && refused && outgoing.size() < MOST_IN_FLIGHT) {
            refused = false;
            station.endpoint.onWritable();
        }
        return closed || station.endpoint.onReadable();
    }

    @Override
    public String medium() {
        return "simulated";
    }

    @Override
    public int maxPayload() {
        return PAYLOAD;
    }

    @Override
    public boolean send(Header header, MemorySegment payload, long offset) {
        if (outgoing.size() >= MOST_IN_FLIGHT) {
            refused = true;
            return false;
        }
        MemorySegment bytes = MemorySegment.ofArray(new byte[Header.BYTES + header.length]);
        header.encode(bytes, 0);
        MemorySegment.copy(payload, offset, bytes, Header.BYTES, header.length);
        long delay = LATENCY_NANOS + route.delayNanos + world.random.nextLong(LATENCY_NANOS);
        outgoing.add(new Packet(bytes, world.now() + delay));
        arrival.within(delay);
        return true;
    }

    @Override
    public void flush() {}

    @Override
    public boolean receive(Header header) {
        Packet packet = arrived.poll();
        if (packet == null) {
            return false;
        }
        reading = packet.bytes;
        position = Header.BYTES;
        header.decode(reading, 0);
        if (header.kind == Header.NAK || header.kind == Header.RESPONSE) {
            station.onAnswer.run();
        }
        return true;
    }

    @Override
    public int read(MemorySegment target, long offset, int length) {
        MemorySegment.copy(reading, position, target, offset, length);
        return skip(length);
    }

    @Override
    public int skip(int length) {
        position += length;
        return length;
    }

    @Override
    public void close() {
        closed = true;
        if (!isPassable()) {
            outgoing.clear();
        }
    }

    private void leadTo(SimulatedLink other) {
        peer = other;
        route = world.network.route(port.card.name, other.port.card.name, Traffic.DATA);
    }

    private boolean isPassable() {
        return peer != null && !route.cut && isOnLine() && peer.isOnLine();
    }

    private boolean isOnLine() {
        return station.path != null && port.card.carries(station.path);
    }

    private void carry() {
        SimulatedLink far = peer;
        if (far == null || outgoing.isEmpty()) {
            return;
        }
        if (!isPassable()) {
            if (closed) {
                outgoing.clear();
            } else {
                world.network.whenChanged(retry);
            }
            return;
        }
        while (!outgoing.isEmpty() && outgoing.getFirst().due <= world.now()) {
            Packet packet = outgoing.remove();
            if (!far.closed) {
                far.arrived.add(packet);
            }
        }
        far.port.stir(far);
        if (refused) {
            port.stir(this);
        }
        if (!outgoing.isEmpty()) {
            arrival.within(outgoing.getFirst().due - world.now());
        }
    }
}
