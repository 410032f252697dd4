package io.reverbs.samples.store;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.samples.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** One call to several nodes at once. One thread takes the answers as they come, so a dead node delays no other. */
final class Poll<T> {
    /** How long the rest may take once enough have answered. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    record Answer<T>(EngineAddress node, T value) {}

    private final Map<EngineAddress, CompletableFuture<T>> pending = new HashMap<>();
    private final BlockingQueue<EngineAddress> finished = new LinkedBlockingQueue<>();
    private final SortedMap<EngineAddress, String> failures = new TreeMap<>();

    Poll(Collection<EngineAddress> nodes, Function<EngineAddress, CompletableFuture<T>> call) {
        for (EngineAddress node : nodes) {
            pending.put(node, call.apply(node).whenComplete((_, _) -> finished.add(node)));
        }
    }

    /** The next success, or nothing once every call has ended. */
    Optional<Answer<T>> next() throws InterruptedException {
        return next(Long.MAX_VALUE);
    }

    /** As {@link #next}, for when the remaining answers can be done without. */
    Optional<Answer<T>> nextIfSoon() throws InterruptedException {
        return next(GRACE.toNanos());
    }

    /** Waits for {@code enough} successes, and briefly for more. */
    SortedMap<EngineAddress, T> gather(int enough) throws InterruptedException {
        SortedMap<EngineAddress, T> values = new TreeMap<>();
        for (var answer = next(); answer.isPresent(); answer = values.size() < enough ? next() : nextIfSoon()) {
            values.put(answer.get().node(), answer.get().value());
        }
        return values;
    }

    /** Counts a node that answered among those that failed. */
    void reject(EngineAddress node, Throwable failure) {
        failures.put(
                node,
                switch (Failures.unwrap(failure)) {
                    case OperationException e
                    when e.closeReason().equals(Optional.of(CloseReason.PEER_UNREACHABLE)) -> "no answer";
                    case OperationException e -> e.detail();
                    case TransferException e -> e.detail();
                    case Throwable e -> Failures.describe(e);
                });
    }

    /** A line for each node that has failed or is still silent. */
    List<String> reasons() {
        SortedMap<EngineAddress, String> all = new TreeMap<>(failures);
        pending.keySet().forEach(node -> all.put(node, "no answer"));
        return all.entrySet().stream()
                .map(entry -> StoreConfig.nameOf(entry.getKey()) + ": " + entry.getValue())
                .toList();
    }

    private Optional<Answer<T>> next(long patienceNanos) throws InterruptedException {
        while (!pending.isEmpty()) {
            EngineAddress node = finished.poll(patienceNanos, TimeUnit.NANOSECONDS);
            if (node == null) {
                break;
            }
            try {
                return Optional.of(new Answer<>(
                        node, Objects.requireNonNull(pending.remove(node)).get()));
            } catch (ExecutionException | CancellationException failure) {
                reject(node, failure);
            }
        }
        return Optional.empty();
    }
}
