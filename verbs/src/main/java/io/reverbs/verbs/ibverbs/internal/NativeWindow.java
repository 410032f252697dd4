package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvMw;

/** An {@code ibv_mw} of type 2. */
final class NativeWindow extends Resource implements MemoryWindow {
    final NativeDomain domain;
    private final NativeFunction free;
    private final int initialKey;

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

    @Override
    void destroy(long closing) {
        free.status(closing);
    }
}
