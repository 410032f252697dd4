package io.reverbs.config;

import static io.reverbs.config.Block.GIB;

import java.time.Duration;

/** The {@code reverbs.transfer} block. The chunk size is in bytes. */
public record TransferSettings(int chunkSize, int chunks, Duration prepareTimeout, Duration executeTimeout) {
    static TransferSettings read(Block block) {
        return new TransferSettings(
                (int) block.size("chunk-size", 1, GIB),
                block.count("chunks", 1, 1024),
                block.duration("prepare-timeout"),
                block.duration("execute-timeout"));
    }
}
