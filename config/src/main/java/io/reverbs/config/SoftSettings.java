package io.reverbs.config;

import java.util.Optional;

/** The {@code reverbs.soft} block. An empty host stands for {@code auto}. */
public record SoftSettings(Optional<String> host, int port, boolean sharedMemory) {
    static SoftSettings read(Block block) {
        return new SoftSettings(
                block.textOrAuto("host", host -> host.matches("\\p{Graph}{1,253}"), "a host name or an IP address"),
                block.count("port", 0, 65535),
                block.flag("shared-memory"));
    }
}
