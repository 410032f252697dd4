package io.reverbs.verbs.soft.internal.wire;

import io.reverbs.verbs.Path;

/** A device's connection to the world. Any thread may call it. */
public interface Wire extends AutoCloseable {
    String name();

    /** Where peers reach this device; throws if they cannot. */
    Path path();

    long nanoTime();

    /** The source of tokens and keys. Unguessable, except in a simulation. */
    long random();

    Port openPort();

    @Override
    void close();
}
