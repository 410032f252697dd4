package io.reverbs.engine.transfer;

/** Which way an object moves, as the client sees it. The ordinals are on the wire. */
public enum Direction {
    GET,
    PUT
}
