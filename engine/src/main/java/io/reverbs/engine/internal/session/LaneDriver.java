package io.reverbs.engine.internal.session;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import java.util.function.Consumer;

/**
 * The owner of a lane's queue pair, which makes the calls that block. Steps run in the order asked for, and each
 * reports on the loop, later. A step that a later one overtakes need not report.
 */
public interface LaneDriver {
    /** Where a step reports. */
    record Report<T>(Consumer<T> done, Consumer<RuntimeException> failed) {}

    /** Whether this end may send only once a packet of the peer's has come, as iWARP demands of the accepting end. */
    default boolean hearsFirst() {
        return false;
    }

    /** Brings the queue pair, or a new one if there is none or it will not reset, to INIT under a fresh PSN. */
    void prepare(boolean replace, Report<QueuePairAddress> report);

    /** Brings it to RTS, paired with {@code remote}. */
    void connect(QueuePairAddress remote, Report<QueuePair> report);

    /** Moves it to ERR. */
    void flush(Report<Boolean> report);

    void destroy(Report<Boolean> report);
}
