package io.reverbs.testkit;

/** What passes between two nodes. */
public enum Traffic {
    /** Packets between queue pairs. */
    DATA,
    /** Handshakes and rebuilds, which go over Pekko remoting. */
    CONTROL
}
