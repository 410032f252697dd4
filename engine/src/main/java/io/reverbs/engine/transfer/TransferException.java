package io.reverbs.engine.transfer;

import org.jspecify.annotations.Nullable;

/** A transfer that did not complete, or a step of one that was refused. It has no stack trace of its own. */
public final class TransferException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final TransferOutcome outcome;
    private final String detail;

    public TransferException(TransferOutcome outcome, String detail) {
        this(outcome, detail, null);
    }

    /** @param cause stays at this end */
    public TransferException(TransferOutcome outcome, String detail, @Nullable Throwable cause) {
        super(outcome + ": " + detail, cause, false, false);
        if (outcome == TransferOutcome.COMPLETED) {
            throw new IllegalArgumentException("A transfer that completed has not failed");
        }
        this.outcome = outcome;
        this.detail = detail;
    }

    public TransferOutcome outcome() {
        return outcome;
    }

    /** The message, without the outcome before it. */
    public String detail() {
        return detail;
    }
}
