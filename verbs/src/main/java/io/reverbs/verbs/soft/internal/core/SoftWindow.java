package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.MemoryWindow;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A type-2 window. The range is written and read only under the channel lock of the queue pair that holds it. */
final class SoftWindow implements MemoryWindow, KeyTable.Entry {
    private static final int WRITING = Access.REMOTE_WRITE | Access.REMOTE_ATOMIC;

    private final SoftDomain domain;
    private final int initialKey;
    private final Lifetime lifetime = new Lifetime("memory window");
    private final AtomicReference<@Nullable SoftQueuePair> holder = new AtomicReference<>();

    private @Nullable SoftRegion region;
    private int key;
    private long start;
    private long length;
    private int access;

    SoftWindow(SoftDomain domain, int initialKey) {
        this.domain = domain;
        this.initialKey = initialKey;
    }

    @Override
    public int initialKey() {
        return initialKey;
    }

    @Override
    public void close() {
        boolean first = lifetime.close();
        domain.device.revoke(this);
        if (first) {
            unbind();
            domain.lifetime.release();
        }
    }

    void checkOpen() {
        lifetime.checkOpen();
    }

    boolean bind(SoftQueuePair queuePair, SoftRegion target, Request bind) {
        int needed = Access.BIND_WINDOW | ((bind.access & WRITING) == 0 ? 0 : Access.LOCAL_WRITE);
        boolean legal = lifetime.isOpen()
                && queuePair.domain == domain
                && target.domain == domain
                && target.allows(needed)
                && (bind.key ^ initialKey) >>> 8 == 0
                && bind.boundLength > 0;
        if (!legal || !holder.compareAndSet(null, queuePair)) {
            return false;
        }
        if (!target.lifetime.tryRetain()) {
            holder.set(null);
            return false;
        }
        region = target;
        key = bind.key;
        start = bind.remoteAddress;
        length = bind.boundLength;
        access = bind.access;
        return true;
    }

    boolean invalidate(SoftQueuePair queuePair, int presented) {
        boolean held = isHeld(queuePair, presented);
        if (held) {
            unbind();
        }
        return held;
    }

    boolean locate(SoftQueuePair queuePair, int presented, long address, int bytes, int wanted, Span span) {
        return isHeld(queuePair, presented)
                && region != null
                && (access & wanted) == wanted
                && SoftRegion.fits(address - start, bytes, length)
                && region.locate(address, bytes, span);
    }

    private boolean isHeld(SoftQueuePair queuePair, int presented) {
        return holder.get() == queuePair && key == presented;
    }

    private void unbind() {
        if (region != null) {
            region.lifetime.release();
            region = null;
        }
        holder.setRelease(null);
    }
}
