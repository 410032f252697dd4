package io.reverbs.testkit.simulator;

import java.util.SplittableRandom;

/** Bytes that a number stands for, so that a model need not keep them. */
final class Patterns {
    private Patterns() {}

    static byte[] of(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }
}
