package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePair.State;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Peers that are slow, silent or short of room, and the timers that find them out. */
abstract class FailureContract extends TwoEnds {
    /** Four tries of 16.8 ms. */
    private static final QueuePairSettings HASTY = new QueuePairSettings(End.DEPTH, 12, 3, 7, 12);

    FailureContract(Supplier<Provider> providers) {
        super(providers);
    }

    private static QueuePairSettings notReady(int retries, int timer) {
        return new QueuePairSettings(End.DEPTH, 18, 6, retries, timer);
    }

    @Test
    void aSendWaitsForAReceiveWhenRetriesAreUnlimited() {
        connect();
        byte[] message = a.fill(0, 64);
        qa.post(sends().send(1).local(a.region, 0, 64).write(2, b.address(64), b.key()));
        qa.post(sends().write(3, b.address(64), b.key()).local(a.region, 0, 64).flag(SIGNALLED));
        runFor(Duration.ofMillis(30));
        expectNothing(a);
        assertThat(b.bytes(64, 64)).as("a write behind the waiting send").containsOnly(0);
        qb.post(receives().receive(4).scatter(b.region, 0, 64));
        expect(b, 4);
        expect(a, 3);
        assertThat(b.bytes(0, 64)).isEqualTo(message).isEqualTo(b.bytes(64, 64));
    }

    @Test
    void aReceiverThatStaysUnreadyFailsTheSenderOnly() {
        connect(notReady(0, 12), End.PATIENT);
        qa.post(sends().send(1).send(2));
        expect(a, 1, Status.RNR_RETRY_EXCEEDED);
        expect(a, 2, Status.FLUSHED);
        expectState(qa, State.ERROR);
        assertThat(qb.query().state()).isEqualTo(State.READY_TO_SEND);
    }

    @Test
    void theSendersRetriesAreSpacedByTheReceiversTimer() {
        // Code 24 is 40.96 ms. A kernel timer may fire a tick early, hence the lower bound of two waits in three.
        connect(notReady(3, 1), notReady(7, 24));
        long start = System.nanoTime();
        qa.post(sends().send(1));
        expect(a, 1, Status.RNR_RETRY_EXCEEDED);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(81));
    }

    @Test
    void aPeerInErrorIsNoticedInTheTimeThatTheTimersImply() {
        connect(HASTY, End.PATIENT);
        qb.toError();
        long start = System.nanoTime();
        expectRetriesRunOut();
        // With the fixture's other timers it would take 7.5 s.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isBetween(Duration.ofMillis(45), Duration.ofSeconds(5));
    }

    @Test
    void aPeerThatWasResetIsSilent() {
        connect(HASTY, End.PATIENT);
        qb.toReset();
        expectRetriesRunOut();
    }

    @Test
    void aPeerThatWasClosedIsSilent() {
        connect(HASTY, End.PATIENT);
        qb.close();
        expectRetriesRunOut();
    }

    private void expectRetriesRunOut() {
        qa.post(sends().send(1).send(2).send(3).flag(SIGNALLED));
        assertThat(expect(a, 1, Status.RETRY_EXCEEDED).queuePair()).isEqualTo(qa.number());
        expect(a, 2, Status.FLUSHED);
        expect(a, 3, Status.FLUSHED);
        expectState(qa, State.ERROR);
    }

    @Test
    void aFailedQueuePairLeavesOthersOnItsCompletionQueueAlone() {
        connect();
        QueuePair healthyA = qa;
        QueuePair healthyB = qb;
        connect(HASTY, End.PATIENT);
        qb.close();
        expectRetriesRunOut();
        expectTraffic(healthyA, healthyB);
    }

    /** Cards report a length error and an invalid request, Soft-RoCE an operation error at both ends. */
    @Test
    void aReceiveThatIsTooShortFailsBothEndsAndIsNotOverrun() {
        connect();
        a.fill(0, 65);
        qb.post(receives().receive(1).scatter(b.region, 0, 64).receive(2).scatter(b.region, 128, 128));
        qa.post(sends().send(3).local(a.region, 0, 65));
        Completion receive = next(b);
        assertThat(receive.id()).isEqualTo(1);
        assertThat(receive.status()).isIn(Status.LOCAL_LENGTH, Status.LOCAL_QP_OPERATION);
        expect(b, 2, Status.FLUSHED);
        assertThat(next(a).status()).isIn(Status.REMOTE_INVALID_REQUEST, Status.REMOTE_OPERATION);
        expectState(qa, State.ERROR);
        expectState(qb, State.ERROR);
        assertThat(b.bytes(64, 192)).containsOnly(0);
    }
}
