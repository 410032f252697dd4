package io.reverbs.testkit;

/** A way in which some real devices differ from others. A simulated device has none unless it is given them. */
public enum Habit {
    /** A reset or a close removes the queue pair's completions from their queue. Otherwise they stay. */
    PURGES_COMPLETIONS,
    /** A send slot is free only once a completion at or after it has been polled. */
    FREES_SLOTS_ON_POLL,
    /** It refuses to move a queue pair from ERR to RESET. */
    REFUSES_RESET,
    /** It claims to move a queue pair from ERR to RESET, and does nothing. */
    IGNORES_RESET,
    NO_WINDOWS,
    NO_INLINE_DATA,
    /** A post costs no system call, so the engine posts early and often. */
    POSTS_CHEAPLY,
    /** It raises no asynchronous event at all. */
    NO_EVENTS,
    /** It does not say when a failed queue pair has taken its last shared receive. */
    NO_LAST_RECEIVE_EVENT,
    /** A request posted in ERR, such as a drain marker, never completes. */
    SWALLOWS_DRAIN_MARKER,
    /** A shared receive that a queue pair was filling when it failed never completes. */
    LOSES_RECEIVES,
    /** Flushes come up to a millisecond after the move to ERR. */
    FLUSHES_LATE,
    /** The fields of an error completion that mean nothing hold junk. */
    JUNK_IN_ERRORS
}
