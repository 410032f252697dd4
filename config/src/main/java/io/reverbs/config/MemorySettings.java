package io.reverbs.config;

import static io.reverbs.config.Block.GIB;
import static io.reverbs.config.Block.KIB;
import static io.reverbs.config.Block.MAX_BYTES;

import java.time.Duration;

/** The {@code reverbs.memory} block. Sizes are in bytes. */
public record MemorySettings(
        long slabSize,
        long maxSize,
        boolean hugePages,
        WindowChoice windows,
        Duration leaseTimeout,
        int maxWaitingLeases,
        LeakDetection leakDetection) {

    static MemorySettings read(Block block) {
        var memory = new MemorySettings(
                block.size("slab-size", 4 * KIB, GIB),
                block.size("max-size", 4 * KIB, MAX_BYTES),
                block.flag("huge-pages"),
                block.choice("windows", WindowChoice.class),
                block.duration("lease-timeout"),
                block.count("max-waiting-leases", 1, Integer.MAX_VALUE),
                block.choice("leak-detection", LeakDetection.class));
        block.require(memory.slabSize <= memory.maxSize, "slab-size", "at most", "max-size");
        return memory;
    }
}
