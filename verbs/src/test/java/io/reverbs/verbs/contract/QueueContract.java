package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.INLINE;
import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.ENOMEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Signalling, chains, full queues and the shared receive queue. */
abstract class QueueContract extends TwoEnds {
    QueueContract(Supplier<Provider> providers) {
        super(providers);
    }

    @Test
    void onlySignalledRequestsCompleteAndTheyFreeTheSlotsBeforeThem() {
        connect();
        SendBatch batch = sends();
        for (int i = 0; i < End.DEPTH; i++) {
            batch.write(i, b.address(0), b.key()).local(a.region, 0, 8).flag(i % 8 == 7 ? SIGNALLED : 0);
        }
        for (int round = 0; round < 8; round++) {
            qa.post(batch);
            expect(a, 7);
            expect(a, 15);
        }
        expectNothing(a);
    }

    @Test
    void anEmptyBatchPostsNothingEvenIfItOnceHeldRequests() {
        connect();
        SendBatch sends = sends().send(1).flag(SIGNALLED);
        ReceiveBatch receives = receives().receive(2);
        sends.clear();
        receives.clear();
        qa.post(sends);
        qb.post(receives);
        expectTraffic(qa, qb);
    }

    @Test
    void aPollTakesNoMoreThanItsBatchHolds() {
        CompletionQueue queue = a.own(a.channel.createQueue(16));
        qa = a.own(a.domain.createQueuePair(new QueuePairSpec(queue, null, 8, 1, End.PATIENT)));
        qa.toInit(1);
        qa.post(receives().receive(1).receive(2).receive(3));
        qa.toError();
        CompletionBatch one = new CompletionBatch(1);
        for (long id = 1; id <= 3; id++) {
            until("a flush", () -> queue.poll(one) == 1);
            assertThat(one.id(0)).isEqualTo(id);
        }
        assertThat(queue.poll(one)).isZero();
        assertThat(one.size()).isZero();
    }

    @Test
    void aChainOfSendsStopsAtTheFirstWithTooManySegments() {
        connect();
        // A device may grant a send queue more segments than were asked for.
        int tooMany = a.device.capabilities().maxSegments() + 1;
        SendBatch batch =
                new SendBatch(3, tooMany).write(1, 0, 0).flag(SIGNALLED).write(2, b.address(0), b.key());
        for (int i = 0; i < tooMany; i++) {
            batch.local(a.region, i, 1);
        }
        batch.flag(SIGNALLED).write(3, 0, 0).flag(SIGNALLED);
        assertThat(expectRefusal(EINVAL, () -> qa.post(batch))).isEqualTo(1);
        expect(a, 1);
        expectTraffic(qa, qb);
    }

    @Test
    void aChainOfReceivesStopsAtTheFirstWithTooManySegments() {
        connect();
        ReceiveBatch batch = receives().receive(1).receive(2);
        for (int i = 0; i < 2 * End.SEGMENTS; i++) {
            batch.scatter(b.region, i, 1);
        }
        batch.receive(3);
        assertThat(expectRefusal(EINVAL, () -> qb.post(batch))).isEqualTo(1);
        qa.post(sends().send(4));
        expect(b, 1);
        expectTraffic(qa, qb);
    }

    @Test
    void refusesTooMuchInlineData() {
        connect();
        SendBatch batch =
                sends().send(1).local(a.region, 0, qa.maxInlineBytes() + 1).flag(INLINE);
        assertThat(expectRefusal(EINVAL, () -> qa.post(batch))).isZero();
        expectTraffic(qa, qb);
    }

    @Test
    void refusesAMisalignedAtomic() {
        connect();
        SendBatch batch = sends().fetchAndAdd(1, b.address(4), b.key(), 1).local(a.region, 0, 8);
        assertThat(expectRefusal(EINVAL, () -> qa.post(batch))).isZero();
        expectTraffic(qa, qb);
    }

    @Test
    void aFullSendQueueRefusesTheRest() {
        connect();
        SendBatch batch = sends();
        while (!batch.isFull()) {
            batch.send(batch.size());
        }
        expectOnlyTheAcceptedAreLive(expectRefusal(ENOMEM, () -> qa.post(batch)));
    }

    @Test
    void aFullReceiveQueueRefusesTheRest() {
        connect();
        expectOnlyTheAcceptedAreLive(expectRefusal(ENOMEM, () -> qa.post(tooManyReceives())));
    }

    private static ReceiveBatch tooManyReceives() {
        ReceiveBatch batch = receives();
        while (!batch.isFull()) {
            batch.receive(batch.size());
        }
        return batch;
    }

    /** A device may round a queue's depth up. */
    private void expectOnlyTheAcceptedAreLive(int accepted) {
        assertThat(accepted).isGreaterThanOrEqualTo(End.DEPTH);
        qa.toError();
        for (int id = 0; id < accepted; id++) {
            expect(a, id, Status.FLUSHED);
        }
        expectNothing(a);
    }

    @Test
    void refusesQueuesLargerThanItsCapabilities() {
        Capabilities limits = a.device.capabilities();
        expectErrno(EINVAL, () -> a.channel.createQueue(limits.maxCompletions() + 1));
        expectErrno(EINVAL, () -> a.newQueuePair(new QueuePairSettings(limits.maxDepth() + 1, 14, 6, 7, 12)));
    }

    @Test
    void queuePairsTakeFromASharedQueueInTheOrderPosted() {
        SharedReceiveQueue shared = sharedQueue();
        QueuePair[] first = connectTo(shared);
        QueuePair[] second = connectTo(shared);
        byte[] message = a.fill(0, 8);
        shared.post(receives().receive(1).scatter(b.region, 0, 8).receive(2).scatter(b.region, 8, 8));
        second[0].post(sends().send(3).local(a.region, 0, 8));
        assertThat(expect(b, 1).queuePair()).isEqualTo(second[1].number());
        first[0].post(sends().send(4).local(a.region, 0, 8));
        assertThat(expect(b, 2).queuePair()).isEqualTo(first[1].number());
        assertThat(b.bytes(8, 8)).isEqualTo(message);
    }

    @Test
    void aFailedQueuePairLeavesTheSharedQueueToTheOthers() {
        SharedReceiveQueue shared = sharedQueue();
        QueuePair[] failing = connectTo(shared);
        QueuePair[] healthy = connectTo(shared);
        shared.post(receives().receive(1));
        failing[1].toError();
        failing[1].close();
        healthy[0].post(sends().send(2));
        assertThat(expect(b, 1).queuePair()).isEqualTo(healthy[1].number());
    }

    @Test
    void aSendWaitsForAnEmptySharedQueueToBeFilled() {
        SharedReceiveQueue shared = sharedQueue();
        connectTo(shared)[0].post(sends().send(1).flag(SIGNALLED));
        runFor(Duration.ofMillis(10));
        expectNothing(a);
        shared.post(receives().receive(2));
        expect(b, 2);
        expect(a, 1);
    }

    @Test
    void aFullSharedQueueRefusesTheRest() {
        SharedReceiveQueue shared = sharedQueue();
        assertThat(expectRefusal(ENOMEM, () -> shared.post(tooManyReceives()))).isGreaterThanOrEqualTo(End.DEPTH);
    }

    @Test
    void aQueuePairOnASharedQueueTakesNoReceivesOfItsOwn() {
        QueuePair receiver = connectTo(sharedQueue())[1];
        assertThat(expectRefusal(EINVAL, () -> receiver.post(receives().receive(1))))
                .isZero();
    }

    private SharedReceiveQueue sharedQueue() {
        assumeTrue(b.device.capabilities().sharedReceiveQueues(), "the device has no shared receive queues");
        return b.own(b.domain.createSharedReceiveQueue(End.DEPTH, 1));
    }

    /** Returns the sender, then the receiver. */
    private QueuePair[] connectTo(SharedReceiveQueue shared) {
        QueuePair sender = a.newQueuePair();
        QueuePair receiver = b.own(b.domain.createQueuePair(new QueuePairSpec(b.queue, shared, 0, 1, End.PATIENT)));
        connect(sender, receiver);
        return new QueuePair[] {sender, receiver};
    }
}
