package io.reverbs.verbs;

/**
 * An asynchronous event. Some devices raise none, so none may be the only sign of a failure.
 *
 * @param queuePair the number of the queue pair concerned, or 0
 */
public record DeviceEvent(Kind kind, int queuePair) {
    /** The events that matter to Reverbs, grouped by what follows from them. */
    public enum Kind {
        /** The device is gone or broken. */
        DEVICE_FATAL,
        /** A completion queue overran, or a shared receive queue failed. */
        QUEUE_FATAL,
        /** A queue pair moved to the error state with no completion to say so. */
        QUEUE_PAIR_ERROR,
        /** A queue pair in the error state will take no more from its shared receive queue. */
        LAST_RECEIVE_TAKEN,
        PORT_DOWN,
        PORT_ACTIVE,
        /** The GID table or the LID changed. */
        ADDRESS_CHANGED,
        OTHER
    }
}
