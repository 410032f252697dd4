package io.reverbs.verbs.soft.internal.core;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.VerbsException;

/** What the soft device offers, and the meaning of the queue pair timers. */
final class Limits {
    static final int DEPTH = 32_768;
    static final int SEGMENTS = 32;
    static final int COMPLETIONS = 1 << 22;
    static final int INLINE_BYTES = 512;
    static final int READ_DEPTH = 32;
    static final int KEYS = 1 << 22;
    static final Capabilities CAPABILITIES = new Capabilities(DEPTH, SEGMENTS, COMPLETIONS, true, true, true, false);

    /** As a retry count. */
    static final int UNLIMITED = 7;
    /** As a duration. */
    static final long FOR_EVER = Long.MAX_VALUE;

    private Limits() {}

    static void check(String call, String what, int value, int min, int max) {
        if (value < min || value > max) {
            throw invalid(call, what + " is " + value + ", and must be from " + min + " to " + max);
        }
    }

    static VerbsException invalid(String call, String detail) {
        return new VerbsException(call, VerbsException.EINVAL, detail);
    }

    /** How long a card would retransmit to a silent peer. */
    static long retryBudgetNanos(QueuePairSettings settings) {
        return settings.ackTimeout() == 0 || settings.retryCount() == UNLIMITED
                ? FOR_EVER
                : (4096L << settings.ackTimeout()) * (settings.retryCount() + 1);
    }

    /** The codes count 10 µs times 1, 2, 3, 4, 6, 8, 12 and so on, and 0 comes after 31. */
    static long rnrDelayNanos(int code) {
        int step = code == 0 ? 32 : code;
        return step == 1 ? 10_000 : (step % 2 == 0 ? 10_000L : 15_000L) << (step / 2);
    }
}
