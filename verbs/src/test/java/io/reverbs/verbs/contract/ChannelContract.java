package io.reverbs.verbs.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Arming, sleeping and waking. */
abstract class ChannelContract extends TwoEnds {
    /** Longer than a test may take, so only an event ends such a wait in time. */
    private static final long FOR_EVER = 2 * PATIENCE_NANOS;

    ChannelContract(Supplier<Provider> providers) {
        super(providers);
    }

    @Test
    void aWaitEndsWhenItsTimeIsUp() {
        expectPrompt(() -> {
            a.channel.await(-1);
            a.channel.await(0);
            a.channel.await(50_000);
        });
    }

    @Test
    void aWakeUpEndsTheNextWait() {
        a.channel.wakeUp();
        expectPrompt(() -> a.channel.await(FOR_EVER));
    }

    @Test
    void aWakeUpEndsAWaitWithNoLimitInAnotherThread() {
        CompletableFuture<Void> sleeper = inAnotherThread(() -> a.channel.await(Long.MAX_VALUE));
        a.channel.wakeUp();
        assertThat(sleeper).succeedsWithin(Duration.ofNanos(PATIENCE_NANOS));
    }

    @Test
    void anIdleChannelSleeps() {
        connect();
        a.channel.wakeUp();
        a.queue.arm();
        int returns = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < 50_000_000; returns++) {
            a.channel.await(50_000_000);
        }
        assertThat(returns).isLessThan(20);
    }

    @Test
    void aMessageWakesAReceiverThatArmedItsQueue() {
        connect();
        qb.post(receives().receive(1));
        CompletionBatch batch = new CompletionBatch(1);
        b.queue.arm();
        CompletableFuture<Void> sleeper = inAnotherThread(() -> {
            do {
                b.channel.await(FOR_EVER);
                b.queue.arm();
            } while (b.queue.poll(batch) == 0);
        });
        qa.post(sends().send(2));
        expectPrompt(() -> {
            while (!sleeper.isDone()) {
                a.channel.await(1_000_000);
            }
        });
        sleeper.join();
        assertThat(batch.id(0)).isEqualTo(1);
    }

    @Test
    void aCompletionBetweenArmingAndWaitingIsNotMissed() {
        qa = a.newQueuePair();
        a.queue.arm();
        flushAReceive(qa, 1);
        expectPrompt(() -> a.channel.await(FOR_EVER));
        expect(a, 1, Status.FLUSHED);
    }

    @Test
    void eventsOfTwoQueuesInterleaveOnOneChannelAndBothClose() {
        List<CompletionQueue> queues = List.of(a.own(a.channel.createQueue(64)), a.own(a.channel.createQueue(64)));
        List<QueuePair> pairs = queues.stream()
                .map(queue -> a.own(a.domain.createQueuePair(new QueuePairSpec(queue, null, 4, 1, End.PATIENT))))
                .toList();
        CompletionBatch batch = new CompletionBatch(4);
        int[] turns = {0, 1, 1, 0, 1, 1, 1};
        for (int turn = 0; turn < turns.length; turn++) {
            CompletionQueue queue = queues.get(turns[turn]);
            queue.arm();
            flushAReceive(pairs.get(turns[turn]), turn);
            if (turn % 3 == 1) {
                expectPrompt(() -> a.channel.await(FOR_EVER));
            }
            for (long start = System.nanoTime(); queue.poll(batch) == 0; LockSupport.parkNanos(100_000)) {
                assertThat(System.nanoTime() - start).isLessThan(PATIENCE_NANOS);
            }
            assertThat(batch.id(0)).isEqualTo(turn);
        }
        // The last events were never taken.
        assertThat(inAnotherThread(() -> {
                    pairs.forEach(QueuePair::close);
                    queues.forEach(CompletionQueue::close);
                }))
                .succeedsWithin(Duration.ofNanos(PATIENCE_NANOS));
    }

    private static void flushAReceive(QueuePair queuePair, long id) {
        queuePair.toReset();
        queuePair.toInit(1);
        queuePair.post(receives().receive(id));
        queuePair.toError();
    }

    private static CompletableFuture<Void> inAnotherThread(Runnable task) {
        return CompletableFuture.runAsync(task, Thread.ofPlatform().daemon()::start);
    }

    private static void expectPrompt(Runnable wait) {
        long start = System.nanoTime();
        wait.run();
        assertThat(System.nanoTime() - start).isLessThan(PATIENCE_NANOS);
    }
}
