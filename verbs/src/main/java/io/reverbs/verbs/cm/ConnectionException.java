package io.reverbs.verbs.cm;

import org.jspecify.annotations.Nullable;

/** Why a connection ended, or never came up. */
public final class ConnectionException extends RuntimeException {
    /** The ways to end. */
    public enum Reason {
        /** No local device reaches the destination, or no host answers to its address. */
        ADDRESS,
        ROUTE,
        /** The peer's connection manager does not answer. */
        UNREACHABLE,
        /** Nobody listens there, or the peer said no. */
        REJECTED,
        TIMEOUT,
        /** The peer closed an established connection. */
        DISCONNECTED,
        /** A work request failed, which leaves a queue pair dead. Only its owner, who polls, can know. */
        BROKEN,
        DEVICE_REMOVED,
        /** A native call or a callback failed here; it is the cause. */
        LOCAL_FAILURE,
        /** This end closed the connection or its manager. */
        CLOSED
    }

    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final int status;
    private final byte[] privateData;

    public ConnectionException(
            Reason reason, String detail, int status, PrivateData privateData, @Nullable Throwable cause) {
        super(detail, cause);
        this.reason = reason;
        this.status = status;
        this.privateData = privateData.toBytes();
    }

    public Reason reason() {
        return reason;
    }

    /** A negated errno, or InfiniBand's reason for a rejection (8: nobody listens, 28: the peer said no), or 0. */
    public int status() {
        return status;
    }

    /** What the peer rejected with. */
    public PrivateData privateData() {
        return PrivateData.of(privateData);
    }
}
