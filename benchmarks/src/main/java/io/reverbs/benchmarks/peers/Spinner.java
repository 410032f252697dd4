package io.reverbs.benchmarks.peers;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Consumer;

/** A thread that repeats one pass of work, without ever sleeping, until it is closed or the pass throws. */
final class Spinner implements Closeable {
    interface Pass {
        /** Does what can be done without waiting, and tells whether there was anything. */
        boolean run() throws IOException;
    }

    private final Thread thread;
    private final Closeable resources;
    private volatile boolean running = true;

    /** Starts the thread. The resources are closed after it has stopped. */
    Spinner(Pass pass, Consumer<Throwable> failure, Closeable resources) {
        this.resources = resources;
        this.thread = Thread.ofPlatform().name("spinner").daemon().start(() -> {
            try {
                while (running) {
                    if (!pass.run()) {
                        Thread.onSpinWait();
                    }
                }
            } catch (Throwable cause) {
                failure.accept(cause);
            }
        });
    }

    @Override
    public void close() throws IOException {
        running = false;
        try (resources) {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while the spinning thread stopped");
        }
    }
}
