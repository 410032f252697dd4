package io.reverbs.benchmarks.harness;

/** A run has no result, because something was lost, doubled, corrupted or too late. */
public final class RunFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public RunFailure(String message) {
        super(message);
    }

    public RunFailure(Throwable cause) {
        super(cause instanceof RunFailure ? cause.getMessage() : cause.toString(), cause);
    }
}
