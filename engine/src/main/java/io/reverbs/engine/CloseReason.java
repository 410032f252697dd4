package io.reverbs.engine;

/** Why a session ended, or never opened. The ordinals are on the wire: add at the end. */
public enum CloseReason {
    /** Both ends drained, and everything that either sent has arrived. */
    GRACEFUL,
    /** This end gave the session up without draining. */
    ABORTED,
    /** The peer gave the session up, or no longer knows it. */
    PEER_CLOSED,
    /** A new incarnation answers at the peer's address. */
    PEER_RESTARTED,
    /** The peer did not answer within the connect timeout or the recovery deadline. */
    PEER_UNREACHABLE,
    /** The peer's node was removed from the cluster. */
    MEMBER_REMOVED,
    /** Too many operations were rejected. */
    TOO_MANY_REJECTIONS,
    /** Too many errors of this end's own making. */
    LOCAL_FAULT,
    /** The handshake works, but no packet ever crossed: the addresses, the MTU or a firewall are likely wrong. */
    MISCONFIGURED,
    /** The peer sent something that the protocol does not allow. */
    PROTOCOL_VIOLATION,
    /** The device or a completion queue of this engine failed. */
    DEVICE_FAILED,
    /** A part of this engine crashed. */
    INTERNAL_ERROR,
    ENGINE_STOPPED,
    /** A graceful close did not finish in time. */
    CLOSE_TIMED_OUT,
    /** The two ends disagree on a field of the handshake, which the detail names. */
    INCOMPATIBLE,
    AUTHENTICATION_FAILED,
    /** An admission limit, which the detail names, was reached. */
    LIMIT_REACHED,
    /** Nothing is bound to the service's name. */
    NO_SUCH_SERVICE,
    /** The service declined the session. */
    DECLINED
}
