package io.reverbs.verbs;

/** A call that the device refused. The message names the call, the code and, where there is one, the remedy. */
public class VerbsException extends RuntimeException {
    public static final int EPERM = 1;
    public static final int EIO = 5;
    public static final int ENOMEM = 12;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int EOPNOTSUPP = 95;
    public static final int ENETDOWN = 100;

    private static final long serialVersionUID = 1;

    private final int errno;

    public VerbsException(String call, int errno, String detail) {
        super(call + " failed with errno " + errno + ": " + detail);
        this.errno = errno;
    }

    /** Linux's code for the failure, whichever provider raised it. */
    public int errno() {
        return errno;
    }
}
