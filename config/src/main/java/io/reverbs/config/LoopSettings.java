package io.reverbs.config;

import java.time.Duration;

/** The {@code reverbs.loop} block. */
public record LoopSettings(int count, Duration spin, int receiveDepth, int sendPackets) {
    static LoopSettings read(Block block) {
        return new LoopSettings(
                block.count("count", 1, 64),
                block.durationOrZero("spin"),
                block.count("receive-depth", 2, 16384),
                block.count("send-packets", 2, 16384));
    }
}
