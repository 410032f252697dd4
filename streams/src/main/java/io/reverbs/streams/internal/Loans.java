package io.reverbs.streams.internal;

import io.reverbs.actors.Engine;
import io.reverbs.engine.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * The buffers that one run of a stream has emitted. Pekko drops elements without a word when a stream ends, so each is
 * noted here before it enters the stream. Any thread may use it.
 */
public final class Loans {
    private static final int FIRST_SWEEP = 64;

    private final Engine engine;
    private final List<Buffer> lent = new ArrayList<>();
    private int nextSweep = FIRST_SWEEP;
    private boolean recalled;

    public Loans(Engine engine) {
        this.engine = engine;
    }

    public CompletionStage<Buffer> lease(long size) {
        return engine.tryLease(size)
                .<CompletionStage<Buffer>>map(CompletableFuture::completedFuture)
                .orElseGet(() -> engine.lease(size))
                .thenApply(this::lend);
    }

    synchronized Buffer lend(Buffer buffer) {
        if (recalled) {
            buffer.release();
            return buffer;
        }
        if (lent.size() == nextSweep) {
            lent.removeIf(Buffer::isReleased);
            nextSweep = FIRST_SWEEP + 2 * lent.size();
        }
        lent.add(buffer);
        return buffer;
    }

    /** Releases every buffer that is still out, and any that comes later. */
    public synchronized void recall() {
        recalled = true;
        for (Buffer buffer : lent) {
            try {
                buffer.release();
            } catch (IllegalStateException inSystemCall) {
                // A stage is using its segment, so it was not dropped, and that stage releases it.
            }
        }
        lent.clear();
    }
}
