package io.reverbs.verbs.soft.internal.wire;

/** A queue pair, as its port sees it. It hears nothing more of a link that it has closed. */
public interface Endpoint {
    /** A peer presented the token. The endpoint now owns {@code link}, and closes any it had before. */
    void onAccepted(Link link);

    /**
     * Reads until the link yields no more, and returns true. False means that it stopped early so that the
     * application can post receives: end this poll, and call again in the next even if nothing new has come.
     */
    boolean onReadable();

    void onWritable();

    /** The link is dead, and all that came over it has been read. The endpoint closes it. */
    void onBroken();
}
