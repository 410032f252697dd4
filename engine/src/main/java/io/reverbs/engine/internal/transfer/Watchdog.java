package io.reverbs.engine.internal.transfer;

import io.reverbs.engine.LoopSession;
import io.reverbs.engine.internal.loop.Timer;
import java.time.Duration;

/** Barks when a transfer makes no progress, or its session has begun to close, of which a session gives no notice. */
final class Watchdog {
    private static final long ROUND_NANOS = Duration.ofSeconds(1).toNanos();

    private final TransferHost host;
    private final LoopSession session;
    private final Runnable onStalled;
    private final Runnable onClosing;
    private final Timer timer;
    private long deadline;

    Watchdog(TransferHost host, LoopSession session, Runnable onStalled, Runnable onClosing) {
        this.host = host;
        this.session = session;
        this.onStalled = onStalled;
        this.onClosing = onClosing;
        this.timer = host.loop().timer(this::look);
    }

    void start() {
        feed();
        sleep();
    }

    void feed() {
        deadline = host.loop().after(host.executeTimeout().toNanos());
    }

    void stop() {
        timer.cancel();
    }

    private void look() {
        if (host.loop().now() >= deadline) {
            start();
            onStalled.run();
        } else {
            sleep();
            if (!session.isOpen()) {
                onClosing.run();
            }
        }
    }

    private void sleep() {
        timer.set(Math.min(deadline, host.loop().after(ROUND_NANOS)));
    }
}
