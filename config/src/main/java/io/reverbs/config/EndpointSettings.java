package io.reverbs.config;

import java.time.Duration;

/** The {@code reverbs.endpoint} block. */
public record EndpointSettings(Duration idleTimeout, Duration retryAfter) {
    static EndpointSettings read(Block block) {
        return new EndpointSettings(block.duration("idle-timeout"), block.duration("retry-after"));
    }
}
