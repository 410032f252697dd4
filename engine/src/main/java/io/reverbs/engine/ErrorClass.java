package io.reverbs.engine;

import io.reverbs.verbs.Status;

/** What an error completion says of its cause, and so what becomes of the operation and of the lane. */
public enum ErrorClass {
    /** The lane is rebuilt, with backoff, until the recovery deadline. */
    PEER_UNREACHABLE,
    /** The peer is alive but had no receive posted for too long. The lane is rebuilt and the message replayed. */
    PEER_NOT_READY,
    /** The operation fails alone. The lane is rebuilt within the rejected budget. */
    PEER_REJECTED,
    /** The operation fails alone. The lane is rebuilt within the local error budget. */
    LOCAL_ERROR,
    /** A consequence of some other error. A lane that shows no other counts as {@link #PEER_UNREACHABLE}. */
    FLUSHED,
    /** The outcome is unknown. The engine checks its device, and the lane gets a new queue pair. */
    FATAL;

    /** The class of any status but {@link Status#SUCCESS}. */
    public static ErrorClass of(Status status) {
        return switch (status) {
            case SUCCESS -> throw new IllegalArgumentException("Success is not an error");
            case RETRY_EXCEEDED, RESPONSE_TIMEOUT -> PEER_UNREACHABLE;
            case RNR_RETRY_EXCEEDED -> PEER_NOT_READY;
            case REMOTE_ACCESS, REMOTE_INVALID_REQUEST, REMOTE_OPERATION -> PEER_REJECTED;
            case LOCAL_LENGTH, LOCAL_PROTECTION, LOCAL_QP_OPERATION, LOCAL_ACCESS, WINDOW_BIND -> LOCAL_ERROR;
            case FLUSHED -> FLUSHED;
            default -> FATAL;
        };
    }
}
