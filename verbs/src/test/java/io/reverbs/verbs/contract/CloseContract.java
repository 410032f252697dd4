package io.reverbs.verbs.contract;

import static io.reverbs.verbs.VerbsException.EBUSY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SharedReceiveQueue;
import io.reverbs.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Closing early, twice and out of order. */
abstract class CloseContract extends TwoEnds {
    CloseContract(Supplier<Provider> providers) {
        super(providers);
    }

    @Test
    void aQueuePairClosesTwiceAtEveryStageOfSetUp() {
        QueuePairAddress peer = b.newQueuePair().toInit(1);
        List<Consumer<QueuePair>> stages = List.of(
                pair -> pair.toInit(2),
                pair -> pair.post(receives().receive(1)),
                pair -> pair.toReadyToReceive(peer),
                QueuePair::toReadyToSend,
                pair -> pair.post(sends().send(2)),
                QueuePair::toError,
                QueuePair::toReset,
                QueuePair::query);
        for (int reached = 0; reached <= stages.size(); reached++) {
            QueuePair pair = a.newQueuePair();
            stages.subList(0, reached).forEach(stage -> stage.accept(pair));
            pair.close();
            pair.close();
            stages.forEach(stage -> assertThatIllegalStateException().isThrownBy(() -> stage.accept(pair)));
        }
    }

    @Test
    void everythingElseClosesTwiceAndThenThrows() throws Exception {
        SharedReceiveQueue shared = a.domain.createSharedReceiveQueue(4, 1);
        QueuePairSpec onQueue = new QueuePairSpec(a.queue, null, 4, 1, End.PATIENT);
        QueuePairSpec onShared = new QueuePairSpec(a.queue, shared, 0, 1, End.PATIENT);
        MemorySegment memory = a.region.memory();
        closesTwice(shared, () -> shared.post(receives().receive(1)), () -> a.domain.createQueuePair(onShared));
        closesTwice(a.region, a.region::localKey, () -> sends().send(1).local(a.region, 0, 1));
        closesTwice(
                a.queue,
                a.queue::arm,
                () -> a.queue.poll(new CompletionBatch(1)),
                () -> a.domain.createQueuePair(onQueue));
        closesTwice(a.channel, () -> a.channel.createQueue(1), () -> a.channel.await(0));
        a.channel.wakeUp();
        closesTwice(
                a.domain,
                () -> a.domain.register(memory, 0),
                a.domain::allocateWindow,
                () -> a.domain.createSharedReceiveQueue(4, 1));
        closesTwice(a.device, a.device::allocateDomain, a.device::createChannel, a.device::path);
    }

    private static void closesTwice(AutoCloseable resource, ThrowingCallable... uses) throws Exception {
        resource.close();
        resource.close();
        for (ThrowingCallable use : uses) {
            assertThatIllegalStateException().isThrownBy(use);
        }
    }

    @Test
    void whatIsStillInUseRefusesToCloseAndKeepsWorking() {
        connect();
        SharedReceiveQueue shared = a.own(a.domain.createSharedReceiveQueue(4, 1));
        a.own(a.domain.createQueuePair(new QueuePairSpec(a.queue, shared, 0, 1, End.PATIENT)));
        for (AutoCloseable parent : List.of(shared, a.queue, a.channel, a.domain, a.device)) {
            expectErrno(EBUSY, parent::close);
        }
        expectTraffic(qa, qb);
    }

    @Test
    void aClosedQueuePairFillsNoReceive() {
        connect(new QueuePairSettings(End.DEPTH, 10, 1, 7, 12), End.PATIENT);
        a.fill(0, 64);
        qb.post(receives().receive(1).scatter(b.region, 0, 64));
        qb.close();
        qa.post(sends().send(2).local(a.region, 0, 64));
        expect(a, 2, Status.RETRY_EXCEEDED);
        assertThat(b.bytes(0, 64)).containsOnly(0);
    }
}
