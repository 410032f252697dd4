package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.fail;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.PostException;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** The fixture: two devices, both moved by the test's thread, since a provider may progress only while it is polled. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SAME_THREAD)
public abstract class TwoEnds {
    /** Reached only by a test that fails. */
    protected static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private static final long PAUSE_NANOS = 100_000;

    private final SplittableRandom psns = new SplittableRandom(1);
    protected final Supplier<Provider> providers;
    protected End a;
    protected End b;
    /** The queue pairs of the last {@link #connect()}. */
    protected QueuePair qa;

    protected QueuePair qb;

    protected TwoEnds(Supplier<Provider> providers) {
        this.providers = providers;
    }

    @BeforeEach
    void openEnds() {
        a = new End(providers.get());
        b = new End(providers.get());
    }

    @AfterEach
    void closeEnds() {
        try (End _ = a;
                End _ = b) {
            // Both are closed even if one fails to.
        }
    }

    protected void connect() {
        connect(End.PATIENT, End.PATIENT);
    }

    protected void connect(QueuePairSettings ofA, QueuePairSettings ofB) {
        qa = a.newQueuePair(ofA);
        qb = b.newQueuePair(ofB);
        connect(qa, qb);
    }

    /** Takes two queue pairs from RESET to RTS, with fresh PSNs. */
    protected void connect(QueuePair first, QueuePair second) {
        QueuePairAddress firstAddress = first.toInit(psns.nextInt(1 << 24));
        QueuePairAddress secondAddress = second.toInit(psns.nextInt(1 << 24));
        first.toReadyToReceive(secondAddress);
        second.toReadyToReceive(firstAddress);
        first.toReadyToSend();
        second.toReadyToSend();
    }

    protected static SendBatch sends() {
        return new SendBatch(256, 2 * End.SEGMENTS);
    }

    protected static ReceiveBatch receives() {
        return new ReceiveBatch(256, 2 * End.SEGMENTS);
    }

    /** Polls both ends until the condition holds. */
    protected void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (true) {
            a.poll();
            b.poll();
            if (condition.getAsBoolean()) {
                return;
            }
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                fail("Waited in vain for " + what + "; polled " + a.polled + " and " + b.polled);
            }
            a.channel.await(PAUSE_NANOS);
        }
    }

    /** Keeps both ends moving for a time in which a test expects the device's own timers to run. */
    protected void runFor(Duration time) {
        long start = System.nanoTime();
        until("time to pass", () -> System.nanoTime() - start >= time.toNanos());
    }

    protected Completion next(End end) {
        until("a completion", () -> !end.polled.isEmpty());
        return end.polled.remove();
    }

    protected Completion expect(End end, long id, Status status) {
        Completion completion = next(end);
        assertThat(completion).extracting(Completion::id, Completion::status).containsExactly(id, status);
        return completion;
    }

    protected Completion expect(End end, long id) {
        return expect(end, id, Status.SUCCESS);
    }

    /** Soft-RoCE misnames a request that failed before it was sent: as flushed on 6.12, as an operation error on 6.1. */
    protected void expectLocalFailure(End end, long id, Status status) {
        Completion completion = next(end);
        assertThat(completion.id()).isEqualTo(id);
        assertThat(completion.status()).isIn(status, Status.FLUSHED, Status.LOCAL_QP_OPERATION);
    }

    protected void expectNothing(End end) {
        end.poll();
        assertThat(end.polled).isEmpty();
    }

    protected void expectState(QueuePair queuePair, QueuePair.State state) {
        until("state " + state, () -> queuePair.query().state() == state);
    }

    /** Sends one message from a to b, and requires that its completions are the next on both. */
    protected void expectTraffic(QueuePair from, QueuePair to) {
        byte[] message = a.fill(8192, 100);
        b.region.memory().asSlice(8192, 100).fill((byte) 0);
        to.post(receives().receive(901).scatter(b.region, 8192, 100));
        from.post(sends().send(900).local(a.region, 8192, 100).flag(SIGNALLED));
        expect(a, 900);
        expect(b, 901);
        assertThat(b.bytes(8192, 100)).isEqualTo(message);
    }

    protected static void expectErrno(int errno, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        VerbsException.class, e -> assertThat(e.errno()).isEqualTo(errno));
    }

    /** Returns how many requests were accepted before the refusal. */
    protected static int expectRefusal(int errno, ThrowingCallable post) {
        PostException refusal = catchThrowableOfType(PostException.class, post);
        assertThat(refusal).as("a refusal").isNotNull();
        assertThat(refusal.errno()).isEqualTo(errno);
        return refusal.accepted();
    }
}
