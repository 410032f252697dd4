package io.reverbs.engine;

/** How an operation ended. Each ends once, by its deadline. */
public enum Outcome {
    /** It took effect. For a message: the peer's session has it, though it may not have been handled yet. */
    DONE,
    /** It had no effect on the peer and never will, so it is safe to try again. */
    NOT_EXECUTED,
    /** It may have taken effect, wholly or in part, or may yet; but not twice. */
    UNKNOWN
}
