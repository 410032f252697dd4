package io.reverbs.engine;

import java.util.concurrent.CompletionStage;

/** Lets the peer of one session reach one range of a buffer. It keeps the memory alive. Any thread may use it. */
public interface Grant {
    /** The start of the range, to send to the peer. */
    RemoteAddress address();

    /** Withdraws the grant, and returns {@link #ended}. An access that is under way then costs its lane a rebuild. */
    CompletionStage<Void> revoke();

    /** Completes once the peer can no longer reach the memory: after a revocation, the expiry or the session's end. */
    CompletionStage<Void> ended();
}
