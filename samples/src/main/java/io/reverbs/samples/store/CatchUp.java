package io.reverbs.samples.store;

import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the blobs that other members have and this node lacks. That one rule makes the third copy of a put, brings a
 * returning node up to date, and repairs damage.
 */
final class CatchUp {
    private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

    private final Replicas replicas;
    private final Peers peers;
    private final Set<EngineAddress> busy = ConcurrentHashMap.newKeySet();
    private volatile @Nullable TransferOutcome lastProblem;

    CatchUp(Replicas replicas, Peers peers) {
        this.replicas = replicas;
        this.peers = peers;
    }

    /** Starts a round with each member that has none under way. Each has a thread, so a dead one delays no other. */
    void startRounds(List<EngineAddress> members) {
        for (EngineAddress member : members) {
            if (busy.add(member)) {
                Thread.startVirtualThread(() -> {
                    try {
                        round(member);
                    } catch (CompletionException failure) {
                        LOG.debug("Catching up with {} was cut short", member, failure);
                    } finally {
                        busy.remove(member);
                    }
                });
            }
        }
    }

    private void round(EngineAddress member) {
        long[] theirs = peers.ask(member, Query.SUMMARY, "").join();
        for (int bucket = 0; bucket < Digest.BUCKETS; bucket++) {
            if (theirs[bucket] != 0 && theirs[bucket] != replicas.summary()[bucket]) {
                for (Blob blob : peers.ask(member, Query.LIST, bucket).join()) {
                    if (replicas.lacks(blob.digest())) {
                        fetch(member, blob);
                    }
                }
            }
        }
    }

    private void fetch(EngineAddress member, Blob blob) {
        Digest digest = blob.digest();
        try {
            peers.fetch(
                            member,
                            digest,
                            session -> Transfers.client(session)
                                    .get(digest.hex(), replicas.receive(blob, TransferOutcome.CLIENT_FAILED)))
                    .join();
        } catch (CompletionException failure) {
            if (!(failure.getCause() instanceof TransferException refusal)) {
                throw failure;
            }
            // One blob that cannot be had does not hold up the rest, and a lasting problem is logged once.
            if (refusal.outcome() != lastProblem) {
                lastProblem = refusal.outcome();
                LOG.warn("Could not fetch blob {} from {}: {}", digest, StoreConfig.nameOf(member), refusal.detail());
            }
        }
    }
}
