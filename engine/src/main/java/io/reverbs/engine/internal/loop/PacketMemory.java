package io.reverbs.engine.internal.loop;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.MemoryRegion;

/**
 * The layout of a loop's one registered region: receive packets, full and small send packets, and scratch for packets
 * that go inline. It is apart from the users' pool, so that leases cannot starve the sessions.
 */
public final class PacketMemory {
    /** Work requests in one post. */
    public static final int BURST = 64;

    public static final int SMALL_PACKET = 512;

    private static final int SMALL_FOR_EACH_FULL = 8;

    public final MemoryRegion region;
    public final long base;
    public final Blocks full;
    public final Blocks small;
    private final long scratch;

    public PacketMemory(MemoryRegion region, ReverbsSettings settings) {
        int packets = settings.loop().sendPackets();
        int packetSize = settings.session().packetSize();
        long start = (long) settings.loop().receiveDepth() * packetSize;
        this.region = region;
        this.base = region.memory().address();
        this.full = new Blocks(start, packets, packetSize);
        // Laid out from the end, so that the result of an atomic is aligned whatever the packet size.
        this.scratch = size(settings) - BURST * SMALL_PACKET;
        int smallCount = packets * SMALL_FOR_EACH_FULL;
        this.small = new Blocks(scratch - (long) smallCount * SMALL_PACKET, smallCount, SMALL_PACKET);
    }

    public static long size(ReverbsSettings settings) {
        long packets = settings.loop().sendPackets();
        long fullBytes =
                (settings.loop().receiveDepth() + packets) * settings.session().packetSize();
        return (Math.ceilDiv(fullBytes, SMALL_PACKET) + packets * SMALL_FOR_EACH_FULL + BURST) * SMALL_PACKET;
    }

    /** Room for the inline packet at {@code index} of the burst that is being built. */
    public long scratch(int index) {
        return scratch + (long) index * SMALL_PACKET;
    }
}
