package io.reverbs.samples.store;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.transfer.Transfers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node of the store. Blobs never change and prove themselves, so it serves them whether or not it is a member at the
 * moment. When the split-brain resolver downs it, it starts a new actor system and joins again.
 */
public final class StoreNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StoreNode.class);
    private static final Duration TICK = Duration.ofMillis(250);

    private final StoreConfig config;
    private final DataFolder folder;
    private final Replicas replicas;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private @Nullable ActorSystem current;

    private StoreNode(StoreConfig config, DataFolder folder) throws IOException {
        this.config = config;
        this.folder = folder;
        this.replicas = new Replicas(folder.blobs());
    }

    /** Returns once the node serves. */
    public static StoreNode start(StoreConfig config, Path data) throws IOException {
        DataFolder folder = DataFolder.open(data);
        try {
            StoreNode node = new StoreNode(config, folder);
            node.incarnate();
            return node;
        } catch (IOException | RuntimeException failure) {
            folder.close();
            throw failure;
        }
    }

    /** Returns when the node has been closed or the JVM is exiting, and throws if it could not start again. */
    public void awaitStop() {
        stopped.join();
    }

    /** Leaves the cluster. */
    @Override
    public synchronized void close() throws IOException {
        stopped.complete(true);
        if (current != null) {
            current.terminate();
            current.getWhenTerminated().toCompletableFuture().join();
        }
        folder.close();
    }

    private synchronized void incarnate() {
        if (stopped.isDone()) {
            return;
        }
        ActorSystem system = ActorSystem.create(StoreConfig.SYSTEM, config.config());
        try {
            serve(system);
        } catch (RuntimeException failure) {
            system.terminate();
            throw failure;
        }
        current = system;
        CoordinatedShutdown shutdown = CoordinatedShutdown.get(system);
        system.getWhenTerminated()
                .thenRunAsync(() -> afterShutdown(shutdown), Thread::startVirtualThread)
                .exceptionally(failure -> {
                    stopped.completeExceptionally(failure);
                    return null;
                });
    }

    private void afterShutdown(CoordinatedShutdown shutdown) {
        if (shutdown.getShutdownReason().equals(Optional.of(CoordinatedShutdown.clusterDowningReason()))) {
            LOG.warn("This node was downed, and starts again");
            incarnate();
        } else {
            stopped.complete(true);
        }
    }

    private void serve(ActorSystem system) {
        Engine engine = Reverbs.get(system).engine();
        String name = StoreConfig.nameOf(engine.address());
        if (!config.nodes().contains(engine.address())) {
            throw new IllegalArgumentException("this node's own address, " + name + ", is not in store.nodes");
        }
        Peers peers = new Peers(engine);
        Membership membership = new Membership(system, engine.address(), config.nodes(), peers);
        Acceptor queries = Query.serve(
                Query.STATUS.answeredBy(_ -> NodeStatus.of(engine, membership.view(), replicas.usage())),
                Query.VIEW.answeredBy(_ -> membership.view()),
                Query.SUMMARY.answeredBy(_ -> replicas.summary()),
                Query.LIST.answeredBy(
                        bucket -> replicas.list(Integer.parseInt(bucket)).toArray(Blob[]::new)),
                Query.HAS.answeredBy(digest -> replicas.has(new Digest(digest))),
                Query.VERIFY.answeredBy(digest -> startVerifying(new Digest(digest))));
        engine.bind(Query.SERVICE, Transfers.server(engine, replicas).beside(queries));

        CatchUp catchUp = new CatchUp(replicas, peers);
        repeat(engine, membership::step);
        repeat(engine, () -> catchUp.startRounds(membership.others()));
        LOG.info("Node {} serves {} over the {} provider", name, folder.blobs(), engine.provider());
    }

    private boolean startVerifying(Digest digest) {
        Thread.startVirtualThread(() -> replicas.verify(digest));
        return true;
    }

    private interface Chore {
        void run() throws InterruptedException;
    }

    private static void repeat(Engine engine, Chore chore) {
        Thread thread = Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    chore.run();
                    Thread.sleep(TICK);
                }
            } catch (InterruptedException engineStopped) {
                Thread.currentThread().interrupt();
            }
        });
        engine.whenStopped().thenRun(thread::interrupt);
    }
}
