package io.reverbs.verbs.soft;

import static io.reverbs.verbs.SendBatch.INLINE;
import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.MemoryWindow;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.contract.End;
import io.reverbs.verbs.contract.TwoEnds;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the soft provider promises beyond the contract, on either wire. */
abstract class WireBehaviour extends TwoEnds {
    /** More than a socket or a ring holds, so that a transfer stalls while one end is not polled. */
    private static final int HUGE = 48 << 20;

    private final CompletionBatch batch = new CompletionBatch(16);
    private final String medium;

    WireBehaviour(Supplier<Provider> providers, String medium) {
        super(providers);
        this.medium = medium;
    }

    @BeforeEach
    void establish() {
        connect();
        expectTraffic(qa, qb);
        assertThat(List.of(qa, qb))
                .allSatisfy(end -> assertThat(SoftProvider.medium(end)).contains(medium));
    }

    @Test
    void aWriteStopsWhereItsRegionIsClosed() {
        MemoryRegion source = filled(a);
        MemoryRegion target = b.register(HUGE, End.ALL_ACCESS);
        qa.post(sends().write(1, target.memory().address(), target.remoteKey()).local(source, 0, HUGE));
        until("the first bytes", () -> target.memory().get(JAVA_BYTE, 0) != 0);
        target.close();
        long landed = target.memory().mismatch(source.memory());

        expect(a, 1, Status.REMOTE_ACCESS);
        assertThat(target.memory().mismatch(source.memory())).isEqualTo(landed).isPositive();
    }

    @Test
    void aReadGetsNothingThatWasStoredAfterItsWindowWasClosed() {
        MemoryRegion source = filled(b);
        MemoryRegion target = a.register(HUGE, End.ALL_ACCESS);
        MemoryWindow window = b.own(b.domain.allocateWindow());
        int key = window.initialKey() ^ 1;
        qb.post(sends().bind(1, window, key, source, 0, HUGE, Access.REMOTE_READ));
        qa.post(sends().read(2, source.memory().address(), key).local(target, 0, HUGE));
        until("the first bytes", () -> target.memory().get(JAVA_BYTE, 0) != 0);
        window.close();
        source.memory().fill((byte) 2);

        expect(a, 2, Status.REMOTE_ACCESS);
        long firstUntouched = target.memory().mismatch(filled(a).memory());
        MemorySegment rest = target.memory().asSlice(firstUntouched);
        assertThat(rest.mismatch(Arena.ofAuto().allocate(rest.byteSize()))).isEqualTo(-1);
    }

    @Test
    void memoryWhoseArenaWasClosedIsAProtectionError() {
        Arena arena = Arena.ofShared();
        MemoryRegion local = a.own(a.domain.register(arena.allocate(4096), End.ALL_ACCESS));
        MemoryRegion remote = b.own(b.domain.register(arena.allocate(4096), End.ALL_ACCESS));
        arena.close();

        qa.post(sends().write(1, remote.memory().address(), remote.remoteKey()).local(a.region, 0, 64));
        expect(a, 1, Status.REMOTE_ACCESS);
        for (int flags : new int[] {0, INLINE}) {
            establish();
            qa.post(sends().send(2).local(local, 0, 64).flag(flags));
            expect(a, 2, Status.LOCAL_PROTECTION);
        }
    }

    @Test
    void aRegionMayExceedFourGibibytes(@TempDir Path directory) throws IOException {
        long offset = (5L << 30) - 50_000;
        try (FileChannel file = FileChannel.open(directory.resolve("sparse"), CREATE_NEW, SPARSE, READ, WRITE)) {
            MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, 6L << 30, b.own(Arena.ofShared()));
            int key = b.own(b.domain.register(memory, End.ALL_ACCESS)).remoteKey();
            byte[] data = a.fill(0, 100_000);
            qa.post(sends().write(1, memory.address() + offset, key)
                    .local(a.region, 0, data.length)
                    .read(2, memory.address() + offset, key)
                    .local(a.region, data.length, data.length)
                    .flag(SIGNALLED));

            expect(a, 2);
            assertThat(memory.asSlice(offset, data.length).toArray(JAVA_BYTE)).isEqualTo(data);
            assertThat(a.bytes(data.length, data.length)).isEqualTo(data);
        }
    }

    @Test
    void aPausedPeerIsNotTakenForDead() {
        QueuePairSettings hasty = new QueuePairSettings(End.DEPTH, 1, 0, 7, 12);
        connect(hasty, hasty);
        until("the link", () -> SoftProvider.medium(qa).equals(Optional.of(medium)));
        qa.post(sends().write(1, b.address(0), b.key()).local(a.region, 0, 64).flag(SIGNALLED));
        // Thousands of times the retry budget, with the peer not polled.
        long start = System.nanoTime();
        while (System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(30)) {
            a.channel.await(1_000_000);
            assertThat(a.queue.poll(batch)).isZero();
        }
        expect(a, 1);
    }

    @Test
    void aReceiverThatIsNotReadyDelaysNoOtherConnection() {
        QueuePair stalled = qa;
        QueuePair late = qb;
        stalled.post(sends().send(1).local(a.region, 0, 100_000).flag(SIGNALLED));
        establish();
        expectTraffic(qa, qb);

        late.post(receives().receive(2).scatter(b.region, 0, 100_000));
        expect(a, 1);
        expect(b, 2);
    }

    @Test
    void twoSleepersMoveATransferThatFillsTheWire() throws InterruptedException {
        MemoryRegion source = filled(a);
        MemoryRegion target = b.register(HUGE, End.ALL_ACCESS);
        qb.post(receives().receive(1).scatter(target, 0, HUGE));
        Thread receiver = Thread.ofPlatform().start(() -> sleepForCompletion(b));
        qa.post(sends().send(2).local(source, 0, HUGE).flag(SIGNALLED));
        Thread sender = Thread.ofPlatform().start(() -> sleepForCompletion(a));
        assertThat(receiver.join(Duration.ofNanos(PATIENCE_NANOS))).isTrue();
        // The acknowledgement waits for the receiver's next poll.
        b.queue.poll(batch);
        assertThat(sender.join(Duration.ofNanos(PATIENCE_NANOS))).isTrue();
        assertThat(target.memory().mismatch(source.memory())).isEqualTo(-1);
    }

    @Test
    void messagesOfAnySizeArriveOnceAndInOrderThoughReceivesRunOut() {
        SplittableRandom random = new SplittableRandom(7);
        a.fill(0, End.REGION_BYTES);
        for (int round = 0; round < 40; round++) {
            int[] sizes =
                    random.ints(4, 0, 18).map(bits -> random.nextInt(1 << bits)).toArray();
            for (int i = 0; i < sizes.length; i++) {
                int cut = random.nextInt(sizes[i] + 1);
                qa.post(sends().send(i).local(a.region, i, cut).local(a.region, i + cut, sizes[i] - cut));
            }
            qa.post(sends().write(9, 0, 0).flag(SIGNALLED));
            for (int i = 0; i < sizes.length; i++) {
                qb.post(receives().receive(i).scatter(b.region, 0, 1000).scatter(b.region, 1000, 1 << 17));
                assertThat(expect(b, i).length()).isEqualTo(sizes[i]);
                assertThat(b.bytes(0, sizes[i])).isEqualTo(a.bytes(i, sizes[i]));
            }
            expect(a, 9);
        }
    }

    @Test
    void manyStalledConnectionsAllResume() {
        int connections = 24;
        int bytes = HUGE / 8;
        MemoryRegion source = a.register(bytes, End.ALL_ACCESS);
        MemorySegment.copy(a.fill(0, End.REGION_BYTES), 0, source.memory(), JAVA_BYTE, bytes / 2, End.REGION_BYTES);
        MemoryRegion target = b.register(bytes, End.ALL_ACCESS);
        List<QueuePair> senders = new ArrayList<>();
        while (senders.size() < connections) {
            establish();
            senders.add(qa);
        }
        SendBatch write = sends().write(1, target.memory().address(), target.remoteKey());
        write.local(source, 0, bytes).flag(SIGNALLED);
        senders.forEach(sender -> sender.post(write));

        senders.forEach(_ -> expect(a, 1));
        assertThat(target.memory().mismatch(source.memory())).isEqualTo(-1);
    }

    @Test
    void queuePairsAreRebuiltFromAnotherThreadWhileSeveralLoopsSleep() throws InterruptedException {
        CompletionChannel second = b.own(b.device.createChannel());
        CompletionQueue completions = b.own(second.createQueue(16));
        qb = b.own(b.domain.createQueuePair(new QueuePairSpec(completions, null, 1, 1, End.PATIENT)));
        BlockingQueue<Status> outcomes = new LinkedBlockingQueue<>();
        List<Thread> loops = List.of(
                loop(a.channel, a.queue, outcomes),
                loop(b.channel, b.queue, outcomes),
                loop(second, completions, outcomes));
        try {
            for (int generation = 0; generation < 100; generation++) {
                qa.toReset();
                qb.toReset();
                connect(qa, qb);
                qa.post(sends().write(1, b.address(0), b.key())
                        .local(a.region, 0, 8)
                        .flag(SIGNALLED));
                assertThat(outcomes.poll(PATIENCE_NANOS, TimeUnit.NANOSECONDS)).isEqualTo(Status.SUCCESS);
            }
        } finally {
            loops.forEach(Thread::interrupt);
            for (Thread loop : loops) {
                loop.join();
            }
        }
    }

    @Test
    void messagesAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        SendBatch send = sends().send(1).local(a.region, 0, 64).flag(INLINE | SIGNALLED);
        ReceiveBatch receive = receives().receive(2).scatter(b.region, 0, 64);
        int messages = 2000;
        long least = Long.MAX_VALUE;
        // The JDK allocates until its own code is compiled.
        for (long start = System.nanoTime(); least >= messages && System.nanoTime() - start < PATIENCE_NANOS; ) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < messages; i++) {
                qb.post(receive);
                qa.post(send);
                for (int completions = 0; completions < 2; ) {
                    completions += b.queue.poll(batch) + a.queue.poll(batch);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isLessThan(messages);
    }

    private static MemoryRegion filled(End end) {
        MemoryRegion region = end.register(HUGE, End.ALL_ACCESS);
        region.memory().fill((byte) 1);
        return region;
    }

    private static Thread loop(CompletionChannel channel, CompletionQueue queue, BlockingQueue<Status> outcomes) {
        return Thread.ofPlatform().start(() -> {
            CompletionBatch own = new CompletionBatch(1);
            while (!Thread.currentThread().isInterrupted()) {
                queue.arm();
                if (queue.poll(own) == 0) {
                    channel.await(2 * PATIENCE_NANOS);
                } else {
                    outcomes.add(own.status(0));
                }
            }
        });
    }

    /** Sleeps for longer than the test waits, so that a lost wake-up fails it. */
    private static void sleepForCompletion(End end) {
        CompletionBatch own = new CompletionBatch(1);
        for (end.queue.arm(); end.queue.poll(own) == 0; ) {
            end.channel.await(2 * PATIENCE_NANOS);
        }
    }
}
