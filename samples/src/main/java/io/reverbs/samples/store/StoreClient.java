package io.reverbs.samples.store;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorSystem;

/** A client of the cluster, with an actor system of its own. Any thread may use it, and its calls block. */
public final class StoreClient implements AutoCloseable {
    private static final int COPIES = StoreConfig.COPIES;
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    /** A transfer that has not ended. */
    public record Running(Session session, Transfer transfer) {}

    /** A blob, and how many of the nodes that answered have it. */
    public record Listed(Blob blob, int copies) {}

    /** The statuses that came, and a line for each node that gave none. */
    public record Report(List<NodeStatus> nodes, List<String> silent) {
        public long nodesUp() {
            return nodes.stream().filter(node -> node.view().isUp()).count();
        }
    }

    private final List<EngineAddress> nodes;
    private final ActorSystem system;
    private final Engine engine;
    private final Peers peers;
    private final Set<Running> running = ConcurrentHashMap.newKeySet();

    public StoreClient(StoreConfig config) {
        nodes = config.nodes();
        system = ActorSystem.create("client", config.forClient());
        try {
            engine = Reverbs.get(system).engine();
        } catch (RuntimeException failure) {
            system.terminate();
            throw failure;
        }
        peers = new Peers(engine);
    }

    public Engine engine() {
        return engine;
    }

    public List<Running> running() {
        return List.copyOf(running);
    }

    /** Sends a regular file to every node, and returns when two have synced it. The rest then fetch it from those. */
    public Digest put(Path file) throws IOException, InterruptedException {
        Digest digest = Digest.of(file);
        CompletableFuture<Boolean> settled = new CompletableFuture<>();
        Poll<Receipt> poll = new Poll<>(
                nodes,
                node -> peers.call(node, session -> {
                    if (settled.isDone()) {
                        return failedFuture(new CancellationException());
                    }
                    Transfer copy =
                            track(session, Transfers.client(session).put(digest.hex(), ObjectSources.file(file)));
                    var _ = settled.thenRun(copy::cancel);
                    return copy.result();
                }));
        try {
            for (int copies = 0; copies < COPIES; copies++) {
                if (poll.next().isEmpty()) {
                    throw new StoreException(
                            "not stored: " + COPIES + " nodes must take a blob, and " + copies + " did",
                            poll.reasons());
                }
            }
            return digest;
        } finally {
            settled.complete(true);
        }
    }

    /**
     * Reads a blob from the first node that has it sound.
     *
     * @param sinks gives a fresh sink for each node that is tried. Only one that got the right bytes is committed.
     */
    public void get(Digest digest, Supplier<ObjectSink> sinks) throws IOException, InterruptedException {
        Poll<Boolean> poll = new Poll<>(nodes, node -> peers.ask(node, Query.HAS, digest));
        int without = 0;
        boolean seen = false;
        var answer = poll.next();
        while (answer.isPresent()) {
            if (!answer.get().value()) {
                without++;
            } else if (getFrom(answer.get().node(), digest, sinks, poll)) {
                return;
            } else {
                seen = true;
            }
            answer = !seen && without >= covering() ? poll.nextIfSoon() : poll.next();
        }
        String summary;
        if (seen) {
            summary = "no sound copy of blob " + digest + " could be read";
        } else if (without >= covering()) {
            summary = "blob " + digest + " not found";
        } else {
            summary = without == 0 ? "cannot reach the cluster" : "blob " + digest + " is on no node that answered";
        }
        throw new StoreException(summary, poll.reasons());
    }

    /** Every blob, by digest. It fails rather than leave out an acknowledged one. */
    public List<Listed> list() throws IOException, InterruptedException {
        Poll<long[]> poll = new Poll<>(nodes, node -> peers.ask(node, Query.SUMMARY, ""));
        SortedMap<EngineAddress, long[]> summaries = poll.gather(covering());
        if (summaries.size() < covering()) {
            throw new StoreException("cannot reach enough of the cluster for a full list", poll.reasons());
        }
        List<CompletableFuture<Blob[]>> pages = new ArrayList<>();
        summaries.forEach((node, summary) -> IntStream.range(0, Digest.BUCKETS)
                .filter(bucket -> summary[bucket] != 0)
                .forEach(bucket -> pages.add(peers.ask(node, Query.LIST, bucket))));
        SortedMap<Digest, Listed> listing = new TreeMap<>();
        pages.stream()
                .flatMap(page -> Stream.of(page.join()))
                .forEach(blob -> listing.merge(
                        blob.digest(),
                        new Listed(blob, 1),
                        (known, _) -> new Listed(known.blob(), known.copies() + 1)));
        return List.copyOf(listing.values());
    }

    public Report status() throws InterruptedException {
        Poll<NodeStatus> poll = new Poll<>(nodes, node -> peers.ask(node, Query.STATUS, ""));
        return new Report(List.copyOf(poll.gather(COPIES).values()), poll.reasons());
    }

    /** Cancels what is running, so that sinks drop their drafts, and waits briefly for the nodes to hear of it. */
    @Override
    public void close() {
        List<Transfer> cut = running().stream().map(Running::transfer).toList();
        cut.forEach(Transfer::cancel);
        cut.forEach(transfer -> awaitBriefly(transfer.result()));
        awaitBriefly(engine.stop());
        system.terminate();
    }

    /** This many nodes include a holder of every acknowledged blob. */
    private int covering() {
        return nodes.size() - COPIES + 1;
    }

    private boolean getFrom(EngineAddress node, Digest digest, Supplier<ObjectSink> sinks, Poll<?> poll)
            throws IOException, InterruptedException {
        try {
            peers.fetch(node, digest, session -> {
                        ObjectSink sink = new CheckedSink(digest, sinks.get(), TransferOutcome.CLIENT_FAILED);
                        return track(session, Transfers.client(session).get(digest.hex(), sink));
                    })
                    .get();
            return true;
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof TransferException e && e.outcome() == TransferOutcome.CLIENT_FAILED) {
                throw new IOException("cannot write the blob: " + e.detail(), failure);
            }
            poll.reject(node, failure);
            return false;
        }
    }

    private Transfer track(Session session, Transfer transfer) {
        Running entry = new Running(session, transfer);
        running.add(entry);
        transfer.result().whenComplete((_, _) -> running.remove(entry));
        return transfer;
    }

    private static void awaitBriefly(CompletionStage<?> stage) {
        stage.handle((_, _) -> true)
                .toCompletableFuture()
                .completeOnTimeout(false, FAREWELL.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
