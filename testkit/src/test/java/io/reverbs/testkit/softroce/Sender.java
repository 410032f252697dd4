package io.reverbs.testkit.softroce;

import static io.reverbs.testkit.softroce.Guest.check;
import static io.reverbs.testkit.softroce.Records.WRITTEN_BYTES;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.testkit.softroce.Receiver.Order;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/** Keeps messages, writes, reads and atomics going to the {@link Receiver} through one fault after another. */
final class Sender {
    private static final int MESSAGES_A_ROUND = 15;

    private final Engine engine = Guest.startEngine();
    private Session session;
    private RemoteAddress grant;
    /** The number of the next record. The receiver must have at least {@code certain}, and at most {@code possible}. */
    private long next;

    private long certain;
    private long possible;
    private long addsDone;
    private long addsUnknown;

    static void main(String[] arguments) {
        new Sender().run();
        System.exit(0);
    }

    private void run() {
        connect();
        rounds(10, "no fault");

        ask(Order.START_LOSS);
        Guest.shell(Order.START_LOSS.command);
        rounds(10, "5% loss each way");
        Guest.shell("tc -s qdisc show dev rdma0 | grep 'dropped [1-9]'; " + Order.STOP_LOSS.command);
        ask(Order.STOP_LOSS);

        CompletableFuture<Void> exhausted = when(event -> event instanceof SessionEvent.Degraded broken
                        && broken.detail().contains("RETRY_EXCEEDED"))
                .thenRunAsync(() -> Guest.shell(Order.STOP_LOSS.command));
        Guest.shell("tc qdisc add dev rdma0 root netem loss 100%");
        roundsUntil(exhausted);
        rounds(5, "a link that fell silent until the retries ran out");

        CompletableFuture<Void> rebuilt = when(event ->
                event instanceof SessionEvent.Rebuilt healed && healed.outage().toSeconds() >= 3);
        ask(Order.CUT_LINK);
        roundsUntil(rebuilt);
        rounds(5, "the receiver's port down for 6 s");

        session.request(Payload.of(new byte[] {(byte) Order.DIE.ordinal()}));
        while (round()) {}
        expectEnd(CloseReason.PEER_RESTARTED);
        connect();
        rounds(10, "kill -9 and a restart of the receiver");

        session.close();
        expectEnd(CloseReason.GRACEFUL);
    }

    /** Goes on from what the receiver has, which must agree with how each operation was said to end. */
    private void connect() {
        session = await(engine.connect(Guest.peer(), "records"));
        next = ask(Order.REPORT);
        check(certain <= next && next <= possible, next + " records arrived, not " + certain + " to " + possible);
        certain = next;
        addsDone = 0;
        addsUnknown = 0;
    }

    private void rounds(int count, String after) {
        for (int i = 0; i < count; i++) {
            check(round(), "the session has ended");
        }
        long arrived = ask(Order.REPORT);
        check(arrived == next, arrived + " of " + next + " records arrived");
        System.out.printf(
                "After %s: %d records once, whole and in order; %d rebuilds; %d atomics of unknown outcome%n",
                after, arrived, engine.stats().count(Counter.REBUILDS), addsUnknown);
    }

    private void roundsUntil(CompletableFuture<?> event) {
        while (!event.isDone()) {
            check(round(), "the session has ended");
        }
    }

    /** Returns false if the session has ended. */
    private boolean round() {
        try (Buffer source = await(engine.lease(WRITTEN_BYTES));
                Buffer target = await(engine.lease(WRITTEN_BYTES))) {
            long first = next;
            List<CompletionStage<?>> records = new ArrayList<>();
            while (records.size() < MESSAGES_A_ROUND) {
                records.add(session.send(Payload.of(Records.message(next++))));
            }
            source.put(0, Records.make(next++, WRITTEN_BYTES), 0, WRITTEN_BYTES);
            records.add(session.run(Chain.start().write(source.all(), grant).thenNotify(Payload.EMPTY)));
            CompletionStage<Long> add = session.fetchAndAdd(grant.plus(WRITTEN_BYTES), 1);

            for (int i = 0; i < records.size(); i++) {
                Outcome outcome = outcome(records.get(i), Cause.SESSION_CLOSED);
                certain = outcome == Outcome.DONE ? first + i + 1 : certain;
                possible = outcome == Outcome.NOT_EXECUTED ? possible : first + i + 1;
            }
            count(add);
            if (certain < next || outcome(session.read(grant, target.all()), Cause.SESSION_CLOSED) != Outcome.DONE) {
                return false;
            }
            byte[] readBack = new byte[WRITTEN_BYTES];
            target.get(0, readBack, 0, WRITTEN_BYTES);
            Records.check(readBack, next - 1);
            return true;
        }
    }

    private void count(CompletionStage<Long> add) {
        Outcome outcome = outcome(add, Cause.SESSION_CLOSED, Cause.LANE_BROKEN);
        if (outcome == Outcome.DONE) {
            long before = await(add);
            check(before >= addsDone && before <= addsDone + addsUnknown, "an atomic was lost or applied twice");
            addsDone++;
        } else if (outcome == Outcome.UNKNOWN) {
            addsUnknown++;
        }
    }

    /** Returns how many records the receiver has. */
    private long ask(Order order) {
        ByteBuffer reply = await(session.request(Payload.of(new byte[] {(byte) order.ordinal()})))
                .asByteBuffer();
        long arrived = reply.getLong();
        grant = RemoteAddress.readFrom(reply);
        return arrived;
    }

    private CompletableFuture<Void> when(Predicate<SessionEvent> awaited) {
        CompletableFuture<Void> seen = new CompletableFuture<>();
        engine.watch(event -> {
            if (awaited.test(event)) {
                seen.complete(null);
            }
        });
        return seen;
    }

    private void expectEnd(CloseReason reason) {
        SessionEvent.Closed end = await(session.whenClosed());
        check(end.reason() == reason, "the session was to end as " + reason + ", not " + end);
    }

    private static Outcome outcome(CompletionStage<?> operation, Cause... allowed) {
        try {
            await(operation);
            return Outcome.DONE;
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof OperationException failure
                    && List.of(allowed).contains(failure.cause())) {
                return failure.outcome();
            }
            throw wrapper;
        }
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
