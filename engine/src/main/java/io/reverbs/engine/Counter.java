package io.reverbs.engine;

/** What an engine counts. All only grow. */
public enum Counter {
    /** Messages, requests and replies. */
    MESSAGES_SENT,
    MESSAGES_RECEIVED,
    /** Reads, writes and atomics posted, counting each stripe and each replay. */
    REMOTE_ACCESSES,
    /** Bytes of packets and of writes. */
    BYTES_SENT,
    /** Bytes of packets and of reads. */
    BYTES_RECEIVED,
    /** Operations that report their end, which a {@code tell} and a reply do not. */
    OPERATIONS_DONE,
    OPERATIONS_NOT_EXECUTED,
    OPERATIONS_UNKNOWN,
    /** Operations turned away at a bound. */
    OPERATIONS_REFUSED,
    /** Times that a session had to wait for its peer's window. */
    CREDIT_STALLS,
    HANDLER_FAILURES,
    ERRORS_PEER_UNREACHABLE,
    ERRORS_PEER_NOT_READY,
    ERRORS_PEER_REJECTED,
    ERRORS_LOCAL,
    ERRORS_FATAL,
    REBUILDS,
    /** The outages that those rebuilds ended, summed. */
    REBUILD_NANOS,
    SESSIONS_OPENED,
    SESSIONS_CLOSED,
    SESSIONS_REFUSED,
    /** Shared receives that a queue pair took with it, and that were posted again. */
    RECEIVES_RECLAIMED
}
