package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvMw;
import io.reverbs.verbs.internal.RawMemory;

/** An {@code ibv_mw} of type 2. */
final class NativeWindow extends Resource implements MemoryWindow {
    final NativeDomain domain;
    private final NativeFunction free;
    private final int initialKey;
    /** A mark for the {@link BindingPoster} that is binding it. */
    boolean inRun;

    NativeWindow(NativeDomain domain, long window, NativeFunction free) {
        super("memory window", window, domain);
        this.domain = domain;
        this.free = free;
        this.initialKey = new Struct(window).i32(IbvMw.RKEY);
    }

    @Override
    public int initialKey() {
        return initialKey;
    }

    /** The caller holds the window open. */
    void recordKey(int key) {
        RawMemory.putInt(handle() + IbvMw.RKEY, key);
    }

    @Override
    void destroy(long closing) {
        free.status(closing);
    }
}
