package io.reverbs.actors.internal;

import static io.reverbs.verbs.QueuePairAddress.PSN_RANGE;

import io.reverbs.actors.internal.pairing.Pairing;
import io.reverbs.config.QueuePairSettings;
import io.reverbs.engine.internal.loop.Cleanup;
import io.reverbs.engine.internal.session.LaneDriver;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.VerbsException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lane's queue pair. Its steps are asked for on the loop and taken one at a time. */
final class QueuePairOwner implements LaneDriver {
    private final Seat seat;
    private final QueuePairSpec spec;
    private final Pairing pairing;
    private final Steps steps;
    private int lastPsn;
    /** Belongs to the step that is running. */
    private @Nullable QueuePair queuePair;

    QueuePairOwner(Seat seat, QueuePairSettings settings, boolean outgoing) {
        this.seat = seat;
        this.spec = new QueuePairSpec(seat.completions, seat.receives, 0, 1, settings);
        this.pairing = seat.pairings.forLane(outgoing, seat.loop.random());
        this.steps = new Steps(seat.loop);
    }

    @Override
    public boolean hearsFirst() {
        return pairing.hearsFirst();
    }

    @Override
    public void prepare(boolean replace, Report<QueuePairAddress> report) {
        // The number stays across a reset, so only a fresh PSN keeps a delayed packet out of the new generation.
        // It starts far from the last one, which chance alone would miss once in some thousands of rebuilds.
        int psn = (lastPsn + seat.loop.random().nextInt(PSN_RANGE / 4, 3 * PSN_RANGE / 4)) % PSN_RANGE;
        lastPsn = psn;
        withdrawThen(report, () -> {
            if (replace || !pairing.reusesQueuePairs() || !reset()) {
                destroy();
                queuePair = seat.domain.createQueuePair(spec);
            }
            try {
                return pairing.offer(current(), psn);
            } catch (VerbsException refusal) {
                destroy(); // Some devices never reach INIT after a second reset.
                throw refusal;
            }
        });
    }

    @Override
    public void connect(QueuePairAddress remote, Report<QueuePair> report) {
        steps.add(() -> pairing.connect(current(), remote, reportOnLoop(current(), report)), () -> {}, report.failed());
    }

    @Override
    public void flush(Report<Boolean> report) {
        withdrawThen(report, () -> {
            current().toError();
            return true;
        });
    }

    @Override
    public void destroy(Report<Boolean> report) {
        withdrawThen(report, () -> {
            destroy();
            return true;
        });
    }

    /** Some devices refuse to leave ERR, and some say that they have and have not. */
    private boolean reset() {
        if (queuePair == null) {
            return false;
        }
        try {
            queuePair.toReset();
            return queuePair.query().state() == QueuePair.State.RESET;
        } catch (VerbsException refusal) {
            return false;
        }
    }

    private void destroy() {
        if (queuePair != null) {
            Cleanup.insist(queuePair::close);
            queuePair = null;
        }
    }

    private QueuePair current() {
        return Objects.requireNonNull(queuePair, "The lane has no queue pair");
    }

    /** A step that ends the generation, and overtakes a connect that is still waiting for the peer. */
    private <T> void withdrawThen(Report<T> report, Supplier<T> work) {
        steps.add(
                () -> {
                    pairing.withdraw();
                    return work.get();
                },
                report.done(),
                report.failed());
    }

    private Pairing.Listener reportOnLoop(QueuePair connecting, Report<QueuePair> report) {
        return new Pairing.Listener() {
            @Override
            public void connected() {
                seat.loop.execute(() -> report.done().accept(connecting));
            }

            @Override
            public void failed(RuntimeException cause) {
                seat.loop.execute(() -> report.failed().accept(cause));
            }

            @Override
            public void lost() {
                seat.loop.execute(() -> seat.sessions.onQueuePairError(connecting.number()));
            }
        };
    }
}
