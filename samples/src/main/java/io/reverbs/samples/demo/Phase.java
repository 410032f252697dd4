package io.reverbs.samples.demo;

import io.reverbs.samples.Failures;
import io.reverbs.samples.Progress;
import io.reverbs.samples.store.StoreClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One step done to every file of a tree, a few files at a time, in the background. */
final class Phase {
    private static final int AT_ONCE = 4;

    interface Step {
        void apply(Path file) throws IOException, InterruptedException;
    }

    private final String name;
    private final Tree tree;
    private final StoreClient client;
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicLong finishedBytes = new AtomicLong();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    Phase(String name, Tree tree, StoreClient client, Step step) {
        this.name = name;
        this.tree = tree;
        this.client = client;
        AtomicInteger working = new AtomicInteger(AT_ONCE);
        for (int i = 0; i < AT_ONCE; i++) {
            Thread.ofPlatform().daemon().start(() -> {
                work(step);
                if (working.decrementAndGet() == 0) {
                    done.complete(true);
                }
            });
        }
    }

    boolean isDone() {
        return done.isDone();
    }

    /** Throws the first failure. */
    void await() {
        done.join();
    }

    boolean hasReached(int percent) {
        return bytes() * 100 >= tree.bytes() * percent;
    }

    String progress() {
        return name + " " + Progress.of(bytes(), tree.bytes());
    }

    /** A low estimate: of the files under way, only the furthest counts. */
    private long bytes() {
        long finished = finishedBytes.get();
        long furthest = client.running().stream()
                .mapToLong(running -> running.transfer().bytes())
                .max()
                .orElse(0);
        return Math.min(finished + furthest, tree.bytes());
    }

    private void work(Step step) {
        for (int index = next.getAndIncrement();
                index < tree.files().size() && !isDone();
                index = next.getAndIncrement()) {
            Path file = tree.files().get(index);
            try {
                step.apply(file);
                finishedBytes.addAndGet(Files.size(tree.root().resolve(file)));
            } catch (IOException | InterruptedException | RuntimeException failure) {
                done.completeExceptionally(
                        new IOException(name + " " + file + ": " + Failures.describe(failure), failure));
            }
        }
    }
}
