package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.FENCE;
import static io.reverbs.verbs.SendBatch.INLINE;
import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.verbs.Provider;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Requests that succeed. */
abstract class TransferContract extends TwoEnds {
    TransferContract(Supplier<Provider> providers) {
        super(providers);
    }

    @BeforeEach
    void connectEnds() {
        connect();
    }

    @Test
    void sendsMessagesOfAnySize() {
        for (int size : new int[] {1, 4095, 4096, 4097, 200_001}) {
            byte[] message = a.fill(3, size);
            qb.post(receives().receive(-size).scatter(b.region, 5, 250_000));
            qa.post(sends().send(size).local(a.region, 3, size).flag(SIGNALLED));
            Completion sent = expect(a, size);
            assertThat(sent.receive()).isFalse();
            assertThat(sent.queuePair()).isEqualTo(qa.number());
            Completion received = expect(b, -size);
            assertThat(received.receive()).isTrue();
            assertThat(received.queuePair()).isEqualTo(qb.number());
            assertThat(received.length()).isEqualTo(size);
            assertThat(received.hasImmediate()).isFalse();
            assertThat(b.bytes(5, size)).isEqualTo(message);
        }
    }

    @Test
    void aSendGathersAndAReceiveScatters() {
        byte[] message = ByteBuffer.allocate(9000)
                .put(a.fill(20_000, 10))
                .put(a.fill(0, 8000))
                .put(a.fill(10_000, 990))
                .array();
        qb.post(receives().receive(1).scatter(b.region, 30_000, 5000).scatter(b.region, 0, 5000));
        qa.post(sends().send(2)
                .local(a.region, 20_000, 10)
                .local(a.region, 0, 8000)
                .local(a.region, 10_000, 990));
        assertThat(expect(b, 1).length()).isEqualTo(9000);
        assertThat(b.bytes(30_000, 5000)).isEqualTo(Arrays.copyOf(message, 5000));
        assertThat(b.bytes(0, 5000)).isEqualTo(Arrays.copyOfRange(message, 5000, 10_000));
    }

    @Test
    void aWriteGathersAndThePeerSeesNoCompletion() {
        byte[] head = a.fill(100_000, 7);
        byte[] body = a.fill(0, 70_000);
        qa.post(sends().write(1, b.address(1), b.key())
                .local(a.region, 100_000, 7)
                .local(a.region, 0, 70_000)
                .flag(SIGNALLED));
        expect(a, 1);
        assertThat(b.bytes(0, 70_009))
                .isEqualTo(ByteBuffer.allocate(70_009).put(1, head).put(8, body).array());
        expectNothing(b);
    }

    @Test
    void aReadScatters() {
        byte[] data = b.fill(9, 70_000);
        qa.post(sends().read(1, b.address(9), b.key())
                .local(a.region, 100_000, 5)
                .local(a.region, 0, 69_995)
                .flag(SIGNALLED));
        expect(a, 1);
        assertThat(a.bytes(100_000, 5)).isEqualTo(Arrays.copyOf(data, 5));
        assertThat(a.bytes(0, 69_995)).isEqualTo(Arrays.copyOfRange(data, 5, 70_000));
        expectNothing(b);
    }

    @Test
    void aSendCarriesAnImmediate() {
        qb.post(receives().receive(1).scatter(b.region, 0, 64));
        qa.post(sends().send(2).local(a.region, 0, 3).withImmediate(0x81020304));
        assertThat(next(b)).isEqualTo(new Completion(1, Status.SUCCESS, qb.number(), true, 3, true, 0x81020304));
    }

    @Test
    void aWriteWithAnImmediateTakesAReceiveButNotItsMemory() {
        byte[] data = a.fill(0, 5000);
        qb.post(receives().receive(1).scatter(b.region, 0, 8));
        qa.post(sends().write(2, b.address(64), b.key())
                .local(a.region, 0, 5000)
                .withImmediate(7));
        assertThat(next(b)).isEqualTo(new Completion(1, Status.SUCCESS, qb.number(), true, 5000, true, 7));
        assertThat(b.bytes(64, 5000)).isEqualTo(data);
        assertThat(b.bytes(0, 8)).containsOnly(0);
    }

    @Test
    void inlineDataIsCopiedByThePost() {
        int size = qa.maxInlineBytes();
        assumeTrue(size > 0, "the device takes no inline data");
        byte[] message = a.fill(0, size);
        qa.post(sends().send(1).local(a.region, 0, size).flag(INLINE));
        a.region.memory().fill((byte) 0);
        qb.post(receives().receive(2).scatter(b.region, 0, size));
        expect(b, 2);
        assertThat(b.bytes(0, size)).isEqualTo(message);
    }

    @Test
    void requestsOfNoLengthNeedNoMemoryAndNoKey() {
        qb.post(receives().receive(1));
        qa.post(sends().send(2).write(3, 0, 0).read(4, 0, 0).flag(SIGNALLED));
        assertThat(expect(b, 1).length()).isZero();
        expect(a, 4);
    }

    @Test
    void aWriteLandsBeforeTheSendThatFollowsIt() {
        byte[] data = a.fill(0, 200_000);
        qb.post(receives().receive(1));
        qa.post(sends().write(2, b.address(0), b.key())
                .local(a.region, 0, 200_000)
                .send(3));
        expect(b, 1);
        assertThat(b.bytes(0, 200_000)).isEqualTo(data);
    }

    @Test
    void aFencedWriteWaitsForTheReadBeforeIt() {
        byte[] data = b.fill(0, 50_000);
        qa.post(sends().read(1, b.address(0), b.key())
                .local(a.region, 0, 50_000)
                .write(2, b.address(100_000), b.key())
                .local(a.region, 0, 50_000)
                .flag(FENCE | SIGNALLED));
        expect(a, 2);
        assertThat(b.bytes(100_000, 50_000)).isEqualTo(data);
    }

    @Test
    void fetchAndAddReturnsTheOldValue() {
        assumeTrue(a.device.capabilities().atomics(), "the device has no atomics");
        b.region.memory().set(JAVA_LONG, 8, 0x01020304050607ffL);
        qa.post(sends().fetchAndAdd(1, b.address(8), b.key(), 2)
                .local(a.region, 0, 8)
                .flag(SIGNALLED));
        expect(a, 1);
        assertThat(a.region.memory().get(JAVA_LONG, 0)).isEqualTo(0x01020304050607ffL);
        assertThat(b.region.memory().get(JAVA_LONG, 8)).isEqualTo(0x0102030405060801L);
    }

    @Test
    void compareAndSwapReplacesOnlyTheExpectedValue() {
        assumeTrue(a.device.capabilities().atomics(), "the device has no atomics");
        b.region.memory().set(JAVA_LONG, 0, 10);
        qa.post(sends().compareAndSwap(1, b.address(0), b.key(), 9, 20)
                .local(a.region, 0, 8)
                .compareAndSwap(2, b.address(0), b.key(), 10, -30)
                .local(a.region, 8, 8)
                .flag(SIGNALLED));
        expect(a, 2);
        assertThat(a.region.memory().asSlice(0, 16).toArray(JAVA_LONG)).containsExactly(10, 10);
        assertThat(b.region.memory().get(JAVA_LONG, 0)).isEqualTo(-30);
    }

    @Test
    void bothEndsFillTheirQueuesWithReadsAtOnce() {
        byte[] ofA = a.fill(0, 4096 * End.DEPTH);
        byte[] ofB = b.fill(1, 4096 * End.DEPTH);
        qa.post(reads(a, b, 1));
        qb.post(reads(b, a, 0));
        expect(a, End.DEPTH - 1);
        expect(b, End.DEPTH - 1);
        assertThat(a.bytes(100_000, ofB.length)).isEqualTo(ofB);
        assertThat(b.bytes(100_000, ofA.length)).isEqualTo(ofA);
    }

    private static SendBatch reads(End reader, End source, int offset) {
        SendBatch batch = sends();
        for (int i = 0; i < End.DEPTH; i++) {
            batch.read(i, source.address(offset + 4096L * i), source.key())
                    .local(reader.region, 100_000 + 4096L * i, 4096);
        }
        return batch.flag(SIGNALLED);
    }
}
