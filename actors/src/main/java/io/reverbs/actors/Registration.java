package io.reverbs.actors;

/** Something that lasts until it is closed. Closing may be repeated, from any thread. */
@FunctionalInterface
public interface Registration extends AutoCloseable {
    @Override
    void close();
}
