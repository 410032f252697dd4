package io.reverbs.engine.transfer;

/** How a transfer ended, or why a step of it was refused. The ordinals are on the wire: add at the end. */
public enum TransferOutcome {
    COMPLETED,
    CANCELLED,
    /** The ticket was not readied within {@code reverbs.transfer.prepare-timeout}. */
    EXPIRED,
    /** Nothing moved for {@code reverbs.transfer.execute-timeout}. */
    STALLED,
    /** A limit was reached, whose setting the detail names. */
    LIMIT_REACHED,
    /** The ticket has expired, was cancelled or used up, or is another principal's. */
    NO_SUCH_TICKET,
    /** The ticket's transfer is running already. */
    ALREADY_READY,
    /** The bytes that arrived are not those that were sent. */
    CORRUPT,
    /** The source gave more or fewer bytes than were announced. */
    WRONG_LENGTH,
    NOT_FOUND,
    ACCESS_DENIED,
    BAD_RANGE,
    /** The store will not take this request, for a reason of its own. */
    REJECTED,
    /** The server's store, source or sink failed. */
    STORE_FAILED,
    /** The client's source or sink failed. */
    CLIENT_FAILED,
    /** The session closed, or failed an operation; or the peer does not follow the transfer protocol. */
    SESSION_FAILED,
    /** A PUT ended with no word from its commit, so the object may have been stored. Any other failure stored nothing. */
    IN_DOUBT
}
