package io.reverbs.config;

import static io.reverbs.config.Block.GIB;
import static io.reverbs.config.Block.KIB;
import static io.reverbs.config.Block.MAX_BYTES;
import static io.reverbs.config.Block.MIB;

import java.time.Duration;

/** The {@code reverbs.session} block. Sizes are in bytes. */
public record SessionSettings(
        int lanes,
        int packetSize,
        int window,
        int maxMessageSize,
        int zeroCopyThreshold,
        long sendQueueSize,
        int maxOperations,
        int maxGrants,
        Duration operationTimeout,
        Duration connectTimeout,
        Duration closeTimeout,
        Duration heartbeatInterval,
        Duration heartbeatTimeout) {

    /** Odd, so that a change to any one setting always changes the digest. */
    private static final long DIGEST_MULTIPLIER = 0x9E3779B97F4A7C15L;

    /** A fingerprint of what peers must agree on: packet size, window and largest message. It goes on the wire. */
    public long digest() {
        return ((packetSize * DIGEST_MULTIPLIER + window) * DIGEST_MULTIPLIER + maxMessageSize) * DIGEST_MULTIPLIER;
    }

    static SessionSettings read(Block block) {
        var session = new SessionSettings(
                block.count("lanes", 1, 16),
                (int) block.size("packet-size", 256, MIB),
                (int) block.size("window", KIB, GIB),
                (int) block.size("max-message-size", 1, GIB),
                (int) block.size("zero-copy-threshold", 1, Integer.MAX_VALUE),
                block.size("send-queue-size", 1, MAX_BYTES),
                block.count("max-operations", 1, 1 << 20),
                block.count("max-grants", 1, 1 << 16),
                block.duration("operation-timeout"),
                block.duration("connect-timeout"),
                block.duration("close-timeout"),
                block.duration("heartbeat-interval"),
                block.duration("heartbeat-timeout"));
        block.require(session.window >= 4 * session.packetSize, "window", "at least 4 times", "packet-size");
        block.require(
                session.heartbeatTimeout.compareTo(session.heartbeatInterval) > 0,
                "heartbeat-timeout",
                "above",
                "heartbeat-interval");
        return session;
    }
}
