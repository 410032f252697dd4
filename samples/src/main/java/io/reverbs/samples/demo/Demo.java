package io.reverbs.samples.demo;

import io.reverbs.actors.Session;
import io.reverbs.samples.Progress;
import io.reverbs.samples.store.Digest;
import io.reverbs.samples.store.Sinks;
import io.reverbs.samples.store.StoreClient;
import io.reverbs.samples.store.StoreConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The demo's script. One thread runs it, and does the damage while a {@link Phase} moves the files. */
final class Demo {
    /** It founds the cluster, so it is the hardest to lose. */
    private static final int VICTIM = 1;

    private static final int MIN_REBUILDS = 3;
    private static final int FILLER_MIB = 4;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    /** The JSON line. */
    record Result(String provider, int nodes, int files, long bytes, int rebuilds, int mismatches) {}

    private final LocalCluster cluster;
    private final StoreClient client;
    private final Timeline timeline;
    private final Map<Path, Digest> digests = new ConcurrentHashMap<>();
    private final AtomicInteger mismatches = new AtomicInteger();
    private volatile @Nullable Phase current;
    private boolean victimKilled;

    Demo(LocalCluster cluster, StoreClient client, Timeline timeline) {
        this.cluster = cluster;
        this.client = client;
        this.timeline = timeline;
    }

    String progress() {
        Phase phase = current;
        return phase == null || phase.isDone() ? "" : phase.progress();
    }

    Result run(Tree input, Path output) throws IOException, InterruptedException {
        String provider = client.engine().provider();
        await("three nodes to form a cluster", report -> report.nodesUp() == LocalCluster.NODES);
        timeline.say("The cluster is up, on the " + provider + " provider");

        timeline.say("Storing " + input.files().size() + " files, " + Progress.bytes(input.bytes()));
        Phase storing = store(input);
        breakLanes(storing, 5, 20, 35);
        killVictim(storing, 50);
        breakLanes(storing, 70);
        storing.await();

        timeline.say("Restarting node " + VICTIM + ", and reading everything back meanwhile");
        cluster.start(VICTIM);
        Phase reading = readBack(input, output);
        breakLanes(reading, 10, 40, 70);
        reading.await();

        topUpRebuilds();
        cluster.awaitStart(VICTIM);
        long blobs = Set.copyOf(digests.values()).size();
        await(
                "node " + VICTIM + " to catch up",
                report -> report.nodesUp() == LocalCluster.NODES
                        && report.nodes().stream().allMatch(node -> node.disk().blobs() == blobs));
        timeline.say("Node " + VICTIM + " is back in the cluster, and every node has all " + blobs + " blobs");
        return new Result(
                provider,
                LocalCluster.NODES,
                input.files().size(),
                input.bytes(),
                timeline.rebuilds(),
                mismatches.get());
    }

    private Phase store(Tree tree) {
        return begin("storing", tree, file -> {
            Path original = tree.root().resolve(file);
            digests.put(original, client.put(original));
        });
    }

    private Phase readBack(Tree tree, Path output) {
        return begin("reading", tree, file -> {
            Path original = tree.root().resolve(file);
            Path copy = output.resolve(file);
            // What an earlier run left there may be a link to anywhere.
            Files.deleteIfExists(copy);
            client.get(Objects.requireNonNull(digests.get(original)), () -> Sinks.overwriting(copy));
            long difference = Files.mismatch(original, copy);
            if (difference >= 0) {
                mismatches.incrementAndGet();
                timeline.say("MISMATCH: " + file + " differs at byte " + difference);
            }
        });
    }

    private Phase begin(String name, Tree tree, Phase.Step step) {
        Phase phase = new Phase(name, tree, client, step);
        current = phase;
        return phase;
    }

    /** A small input is gone before it can be hit. */
    private void topUpRebuilds() throws IOException, InterruptedException {
        if (timeline.rebuilds() >= MIN_REBUILDS) {
            return;
        }
        timeline.say("The input went by too quickly for " + MIN_REBUILDS + " failures, so filler follows it");
        Tree filler = Tree.generate(cluster.scratch().resolve("filler"), FILLER_MIB);
        Path copies = Files.createDirectory(cluster.scratch().resolve("filler-copies"));
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (timeline.rebuilds() < MIN_REBUILDS) {
            requireTime(deadline, MIN_REBUILDS + " rebuilds");
            Phase storing = store(filler);
            breakLanes(storing, 0, 0);
            storing.await();
            Phase reading = readBack(filler, copies);
            breakLanes(reading, 0);
            reading.await();
        }
    }

    /** At each point of the phase, breaks the lane under a transfer that is part done, and waits for its rebuild. */
    private void breakLanes(Phase phase, int... percents) throws IOException, InterruptedException {
        for (int percent : percents) {
            Optional<StoreClient.Running> target = Optional.empty();
            while (target.isEmpty() && !phase.isDone()) {
                Thread.sleep(1);
                if (phase.hasReached(percent)) {
                    target = client.running().stream().filter(this::isInFlight).findAny();
                }
            }
            if (target.isPresent()) {
                breakLane(target.get(), phase);
            }
        }
    }

    private boolean isInFlight(StoreClient.Running running) {
        long moved = running.transfer().bytes();
        boolean toVictim = StoreConfig.nameOf(running.session().info().peer()).equals(cluster.address(VICTIM));
        return moved > 0 && moved < running.transfer().length() && !(toVictim && victimKilled);
    }

    private void breakLane(StoreClient.Running running, Phase phase) throws IOException {
        Session session = running.session();
        String node = timeline.nameOf(session.info());
        CompletableFuture<Boolean> rebuilt = timeline.nextRebuild(session.info());
        timeline.say("Forcing the queue pair to " + node + " into the error state, at " + phase.progress());
        session.breakLane(0);
        if (!rebuilt.completeOnTimeout(false, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()) {
            throw new IOException("the lane to " + node + " was not rebuilt");
        }
    }

    private void killVictim(Phase phase, int percent) throws InterruptedException {
        while (!phase.isDone() && !phase.hasReached(percent)) {
            Thread.sleep(1);
        }
        timeline.say("Killing node " + VICTIM + " with SIGKILL, at " + phase.progress());
        victimKilled = true;
        cluster.kill(VICTIM);
    }

    private void await(String what, Predicate<StoreClient.Report> condition) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.test(client.status())) {
            requireTime(deadline, what);
            Thread.sleep(100);
        }
    }

    private static void requireTime(long deadline, String what) throws IOException {
        if (System.nanoTime() - deadline > 0) {
            throw new IOException("waited " + PATIENCE.toMinutes() + " minutes for " + what);
        }
    }
}
