package io.reverbs.engine;

import java.time.Duration;

/** A turn in the life of a session. */
public sealed interface SessionEvent {
    SessionInfo session();

    /** The first packet has crossed. */
    record Established(SessionInfo session) implements SessionEvent {}

    /**
     * A lane broke, or broke again before it had healed. Operations wait for it.
     *
     * @param generation the one that is being built
     * @param detail the completion status, or whatever else showed the fault
     */
    record Degraded(SessionInfo session, int lane, int generation, ErrorClass errorClass, String detail)
            implements SessionEvent {}

    /** The lane carries traffic both ways again. */
    record Rebuilt(SessionInfo session, int lane, int generation, Duration outage) implements SessionEvent {}

    /** The last event. Every operation has ended by now. */
    record Closed(SessionInfo session, CloseReason reason, String detail) implements SessionEvent {}
}
