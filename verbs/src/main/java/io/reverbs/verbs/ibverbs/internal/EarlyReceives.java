package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.ENOMEM;

import io.reverbs.verbs.PostException;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.ReceiveBatch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Receives that wait for a queue pair. Its connection's lock guards it. */
final class EarlyReceives {
    private static final String CALL = "Queueing an early receive";

    private final int capacity;
    private final int maxSegments;
    private @Nullable ReceiveBatch waiting;
    /** How many of those waiting, from the first, a queue pair took before it refused one. */
    private int posted;

    EarlyReceives(int capacity, int maxSegments) {
        this.capacity = capacity;
        this.maxSegments = maxSegments;
    }

    void add(ReceiveBatch batch) {
        if (waiting == null) {
            waiting = new ReceiveBatch(Math.max(1, capacity), maxSegments);
        }
        for (int i = 0; i < batch.size(); i++) {
            if (batch.segmentCount(i) > maxSegments) {
                throw new PostException(CALL, EINVAL, "it exceeds the limit of " + maxSegments + " segments", i);
            }
            if (waiting.size() == capacity) {
                throw new PostException(CALL, ENOMEM, capacity + " are waiting, which is the limit", i);
            }
            waiting.copy(batch, i);
        }
    }

    void postTo(QueuePair pair) {
        if (waiting != null) {
            try {
                pair.post(waiting);
                waiting = null;
            } catch (PostException e) {
                posted = e.accepted();
                throw e;
            }
        }
    }

    /** The ids of those that no queue pair took. */
    List<Long> unposted() {
        ReceiveBatch left = waiting;
        return left == null
                ? List.of()
                : IntStream.range(posted, left.size()).mapToObj(left::id).toList();
    }
}
