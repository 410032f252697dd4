package io.reverbs.config;

/** The {@code reverbs.queue-pair} block. The timers are in the encodings of verbs. */
public record QueuePairSettings(int sendDepth, int ackTimeout, int retryCount, int rnrRetry, int minRnrTimer) {}
