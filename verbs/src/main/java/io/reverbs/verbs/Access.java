package io.reverbs.verbs;

/** Bits that say what may be done to a region or through a window, as in {@code ibv_access_flags}. */
public final class Access {
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 2;
    public static final int REMOTE_READ = 4;
    public static final int REMOTE_ATOMIC = 8;
    public static final int BIND_WINDOW = 16;

    private Access() {}
}
