package io.reverbs.verbs;

/** A chain of work requests that the device took only in part. */
public final class PostException extends VerbsException {
    private static final long serialVersionUID = 1;

    private final int accepted;

    public PostException(String call, int errno, String detail, int accepted) {
        super(call, errno, detail);
        this.accepted = accepted;
    }

    /** How many requests, from the first, are live. */
    public int accepted() {
        return accepted;
    }
}
