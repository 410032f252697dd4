package io.reverbs.engine.internal.session;

import io.reverbs.verbs.Status;

/** What waits for a work request. It hears one of the two, once the device is done with the request's memory. */
interface Posted {
    void succeeded();

    /** The status is the request's own error, or {@link Status#FLUSHED} if it went down with its lane */
    void interrupted(Status status);
}
