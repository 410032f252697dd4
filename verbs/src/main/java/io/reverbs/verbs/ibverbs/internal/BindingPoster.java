package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.SendBatch;

/**
 * Posts chains that bind windows. The driver reads the struct of each window and region during the post, so they are
 * held open for it. It takes the window's current key from that struct too, and leaves it to us to record the new one,
 * so a chain is cut before it binds the same window again.
 */
final class BindingPoster {
    private final NativeQueuePair pair;
    private final Poster sends;

    BindingPoster(NativeQueuePair pair, Poster sends) {
        this.pair = pair;
        this.sends = sends;
    }

    void post(SendBatch batch) {
        int held = 0;
        try {
            for (; held < batch.size(); held++) {
                if (isBind(batch, held)) {
                    hold(batch, held);
                }
            }
            for (int from = 0; from < batch.size(); ) {
                int to = endOfRun(batch, from);
                postRun(batch, from, to);
                from = to;
            }
        } finally {
            for (int request = 0; request < held; request++) {
                if (isBind(batch, request)) {
                    window(batch, request).release();
                    region(batch, request).release();
                }
            }
        }
    }

    private void hold(SendBatch batch, int request) {
        NativeWindow window = window(batch, request);
        NativeRegion region = region(batch, request);
        pair.device.requireSame(window.domain.device);
        pair.device.requireSame(region.domain.device);
        long windowHandle = window.hold();
        try {
            batch.resolveBind(request, windowHandle, region.hold());
        } catch (IllegalStateException regionClosed) {
            window.release();
            throw regionClosed;
        }
    }

    /** The end of the longest run from {@code from} that binds no window twice. */
    private static int endOfRun(SendBatch batch, int from) {
        int to = from;
        for (; to < batch.size(); to++) {
            if (isBind(batch, to)) {
                if (window(batch, to).inRun) {
                    break;
                }
                window(batch, to).inRun = true;
            }
        }
        for (int request = from; request < to; request++) {
            if (isBind(batch, request)) {
                window(batch, request).inRun = false;
            }
        }
        return Math.max(to, from + 1);
    }

    private void postRun(SendBatch batch, int from, int to) {
        int live = from;
        batch.linkToNext(to - 1, false);
        try {
            sends.post(pair, batch, from, to);
            live = to;
        } catch (PostException e) {
            live = e.accepted();
            throw e;
        } finally {
            batch.linkToNext(to - 1, to < batch.size());
            for (int request = from; request < live; request++) {
                if (isBind(batch, request)) {
                    window(batch, request).recordKey(batch.key(request));
                }
            }
        }
    }

    private static boolean isBind(SendBatch batch, int request) {
        return batch.opcode(request) == Opcode.BIND_WINDOW;
    }

    private static NativeWindow window(SendBatch batch, int request) {
        return Resource.cast(NativeWindow.class, batch.window(request));
    }

    private static NativeRegion region(SendBatch batch, int request) {
        return Resource.cast(NativeRegion.class, batch.boundRegion(request));
    }
}
