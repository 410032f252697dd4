package io.reverbs.config;

/** The {@code reverbs.queue-pair} block. The timers are in the encodings of verbs. */
public record QueuePairSettings(int sendDepth, int ackTimeout, int retryCount, int rnrRetry, int minRnrTimer) {
    static QueuePairSettings read(Block block) {
        return new QueuePairSettings(
                block.count("send-depth", 4, 4096),
                block.count("ack-timeout", 0, 31),
                block.count("retry-count", 0, 7),
                block.count("rnr-retry", 0, 7),
                block.count("min-rnr-timer", 0, 31));
    }
}
