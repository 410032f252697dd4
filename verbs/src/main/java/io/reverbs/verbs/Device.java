package io.reverbs.verbs;

/** An open device. Close what was made from it first. */
public interface Device extends AutoCloseable {
    /** The provider's name in the configuration: {@code ibverbs} or {@code soft}. */
    String provider();

    String name();

    Capabilities capabilities();

    /** False if a window's key opens the whole region under it, as on Soft-RoCE. */
    default boolean enforcesWindowBounds() {
        return true;
    }

    /** Chooses the port, GID and MTU as they stand now, or throws with the reason that none is usable. */
    Path path();

    ProtectionDomain allocateDomain();

    CompletionChannel createChannel();

    @Override
    void close();
}
