package io.reverbs.engine;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An operation that was not done. It has no stack trace, which would show only the loop. */
public final class OperationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Outcome outcome;
    private final Cause cause;
    private final String detail;
    private final @Nullable CloseReason closeReason;

    public OperationException(Outcome outcome, Cause cause, String detail) {
        this(outcome, cause, detail, null);
    }

    /** For an operation that the end of its session took with it. */
    public OperationException(Outcome outcome, CloseReason reason, String detail) {
        this(outcome, Cause.SESSION_CLOSED, reason + ": " + detail, reason);
    }

    private OperationException(Outcome outcome, Cause cause, String detail, @Nullable CloseReason closeReason) {
        super(outcome + ", " + cause + ": " + detail, null, false, false);
        this.outcome = outcome;
        this.cause = cause;
        this.detail = detail;
        this.closeReason = closeReason;
    }

    /** An operation that was turned away before it began. */
    public static OperationException refused(Cause cause, String detail) {
        return new OperationException(Outcome.NOT_EXECUTED, cause, detail);
    }

    /** {@link Outcome#NOT_EXECUTED} or {@link Outcome#UNKNOWN}. */
    public Outcome outcome() {
        return outcome;
    }

    public Cause cause() {
        return cause;
    }

    /** The message, without the outcome and the cause before it. */
    public String detail() {
        return detail;
    }

    /** Present with {@link Cause#SESSION_CLOSED}. */
    public Optional<CloseReason> closeReason() {
        return Optional.ofNullable(closeReason);
    }
}
