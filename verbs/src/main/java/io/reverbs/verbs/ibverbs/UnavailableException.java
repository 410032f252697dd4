package io.reverbs.verbs.ibverbs;

import io.reverbs.verbs.VerbsException;

/** RDMA cannot be used. The message says what to do about it. */
public final class UnavailableException extends VerbsException {
    /** The steps towards a working device, in order. */
    public enum Step {
        LIBRARY,
        /** The library is too old. */
        SYMBOL,
        KERNEL_SUPPORT,
        /** The host has no device at all. */
        DEVICE,
        /** A device is there and does not open. */
        PERMISSION,
        /** The settings name a device or a port that is not there. */
        SETTING,
        PORT,
        GID,
        LOCKED_MEMORY
    }

    private static final long serialVersionUID = 1;

    private final Step step;

    public UnavailableException(Step step, String call, int errno, String detail) {
        super(call, errno, detail);
        this.step = step;
    }

    public Step step() {
        return step;
    }

    /** Whether the host simply has no RDMA, as opposed to a device that cannot be used. */
    public boolean meansNoDevice() {
        return step == Step.LIBRARY || step == Step.KERNEL_SUPPORT || step == Step.DEVICE;
    }
}
