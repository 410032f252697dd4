package io.reverbs.engine.internal.session;

/** Something that keeps a buffer for an operation, and may have to keep it longer than the operation lasts. */
interface Hold {
    /** The operation has failed. Let the buffer go now if that is safe, and otherwise bar it until it is. */
    void abandon();
}
