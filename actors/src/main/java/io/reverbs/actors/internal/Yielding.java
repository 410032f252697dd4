package io.reverbs.actors.internal;

import io.reverbs.actors.Acceptor;

/**
 * The acceptor of a caller that can do with the peer's session in place of its own, as an endpoint can. Only such a
 * caller's dial ends when the two cross. Any other repeats its proof until the peer's own dial is over.
 */
public interface Yielding extends Acceptor {
    /** Why the lower of two addresses declines the other's session when both connect at once. */
    String CROSSED = "this end is connecting to you at the same moment";
}
