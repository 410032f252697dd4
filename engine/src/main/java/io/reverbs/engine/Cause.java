package io.reverbs.engine;

/** Why an operation was not done. */
public enum Cause {
    TIMED_OUT,
    /** The session is closing or closed, or could not be opened; {@link OperationException#closeReason} says why. */
    SESSION_CLOSED,
    /** A bound of this engine was reached. The message names the setting. */
    LIMIT_REACHED,
    TOO_LARGE,
    /** The grant was revoked, has expired, or is not this session's. */
    NO_SUCH_GRANT,
    /** The grant does not allow this kind of access. */
    ACCESS_DENIED,
    /** The range leaves the grant, or an atomic is not aligned to 8 bytes. */
    OUT_OF_BOUNDS,
    /** The device cannot do it. */
    UNSUPPORTED,
    /** The lane broke under an operation that cannot be replayed. */
    LANE_BROKEN,
    /** The peer's device refused it. */
    PEER_REJECTED,
    /** The peer handled the request, but had no room for the reply. */
    PEER_BUSY,
    /** The peer's handler failed the request, or threw. */
    REQUEST_FAILED,
    /** This engine's device refused it. */
    LOCAL_ERROR,
    /** This engine's device failed, or is not open. */
    DEVICE_FAILED
}
