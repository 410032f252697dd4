package io.reverbs.verbs.soft.internal.core;

/** Where the payload of the packet that is arriving goes. */
interface Sink {
    /** Points {@code span} at the place for the next bytes, checking the key again. */
    boolean locate(Span span);

    void advance(int bytes);

    /** The memory cannot be reached any more. The rest of the packet is dropped. */
    void onFault();

    void onPacketEnd();
}
