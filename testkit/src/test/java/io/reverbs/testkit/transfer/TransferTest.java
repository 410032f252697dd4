package io.reverbs.testkit.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static io.reverbs.engine.transfer.TransferOutcome.BAD_RANGE;
import static io.reverbs.engine.transfer.TransferOutcome.CLIENT_FAILED;
import static io.reverbs.engine.transfer.TransferOutcome.COMPLETED;
import static io.reverbs.engine.transfer.TransferOutcome.CORRUPT;
import static io.reverbs.engine.transfer.TransferOutcome.NOT_FOUND;
import static io.reverbs.engine.transfer.TransferOutcome.REJECTED;
import static io.reverbs.engine.transfer.TransferOutcome.STORE_FAILED;
import static io.reverbs.engine.transfer.TransferOutcome.WRONG_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Payload;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferRecord;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.zip.CRC32C;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What arrives, and what is refused, when nothing breaks. */
class TransferTest extends TransferFixture {
    @ParameterizedTest
    @EnumSource
    void objectsOfEverySizeArriveWholeAndAreRecordedOnce(Direction direction) {
        start("");
        for (int size : new int[] {0, 1, CHUNK, CHUNK + 1, RING, RING + 1, LARGE, IN_PLACE - 1, IN_PLACE}) {
            records.clear();
            Transfer transfer = move(direction, size);
            Receipt receipt = fabric.await(transfer.result());

            CRC32C crc = new CRC32C();
            crc.update(bytes(size));
            assertThat(destination(direction).objects.get("to")).isEqualTo(bytes(size));
            assertThat(receipt.crc32c()).isEqualTo((int) crc.getValue());
            assertThat(receipt.result()).asString(UTF_8).isEqualTo("stored to");
            expectRecords(COMPLETED);
            TransferRecord record = records.getFirst();
            assertThat(List.of(receipt.bytes(), transfer.bytes(), transfer.length(), record.bytes()))
                    .containsOnly((long) size);
            assertThat(record.id()).isEqualTo(receipt.id());
            assertThat(record.principal()).isEqualTo("default");
            assertThat(record.duration()).isPositive();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSmallObjectTakesOneRequest(Direction direction) {
        start("");
        fabric.await(move(direction, 1000).result());
        settle();
        assertThat(client.engine().stats().count(Counter.MESSAGES_SENT)).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, RING, LARGE})
    void aPutNeedNotKnowItsLength(int size) {
        start("");
        fabric.await(blobs.put("to", stream(size)).result());
        assertThat(store.objects.get("to")).isEqualTo(bytes(size));
    }

    @Test
    void aSourceThatTricklesIsNotReaped() {
        start("");
        ObjectSource dripping = new ObjectSource() {
            private int drops;

            @Override
            public long length() {
                return UNKNOWN_LENGTH;
            }

            @Override
            public CompletionStage<Integer> read(MemorySegment into) {
                CompletableFuture<Integer> drop = new CompletableFuture<>();
                into.set(ValueLayout.JAVA_BYTE, 0, (byte) drops);
                fabric.after(Duration.ofSeconds(20), () -> drop.complete(drops++ < 4 ? 1 : END));
                return drop;
            }
        };
        fabric.await(blobs.put("to", dripping).result());
        assertThat(store.objects.get("to")).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aRangeIsCutAtTheEndAndRefusedPastIt() {
        start("");
        store.objects.put("from", bytes(LARGE));
        fabric.await(
                blobs.get("from", new ByteRange(9, LARGE), local.sink("to")).result());
        assertThat(local.objects.get("to")).isEqualTo(Arrays.copyOfRange(bytes(LARGE), 9, LARGE));
        expect(
                BAD_RANGE,
                blobs.get("from", ByteRange.from(LARGE + 1), local.sink("to")).result());
    }

    @Test
    void aSourceOfAnotherLengthThanAnnouncedStoresNothing() {
        start("");
        for (int announced : new int[] {10, LARGE}) {
            for (int actual : new int[] {announced - 1, announced + 1}) {
                expect(
                        WRONG_LENGTH,
                        blobs.put("to", new ByteRange(5, announced), stream(actual))
                                .result());
            }
        }
        expect(WRONG_LENGTH, blobs.put("to", new ByteRange(0, 9), source(10)).result());
        assertThat(store.commits).isZero();
    }

    @Test
    void aStoresRefusalIsTypedAndItsOtherFailuresStayInItsLog() {
        start("");
        expect(NOT_FOUND, blobs.get("missing", local.sink("to")).result());
        store.writing = failedFuture(new IOException("/srv/private is full"));
        assertThat(expect(STORE_FAILED, move(Direction.PUT, LARGE).result())).hasMessageNotContaining("private");
        local.writing = store.writing;
        assertThat(expect(CLIENT_FAILED, move(Direction.GET, LARGE).result())).hasCauseInstanceOf(IOException.class);
        expectRecords(NOT_FOUND, STORE_FAILED, CLIENT_FAILED);
        expectNoRebuild();
    }

    @Test
    void aPutIsAcknowledgedOnlyAfterItsCommitAndAbortedIfThatFails() {
        start("");
        store.committing = new CompletableFuture<>();
        Transfer put = move(Direction.PUT, LARGE);
        settle();
        assertThat(store.commits).isOne();
        assertThat(put.result().toCompletableFuture()).isNotDone();
        store.committing.completeExceptionally(new IOException("no sync"));
        expect(STORE_FAILED, put.result());
    }

    @ParameterizedTest
    @EnumSource
    void aSinkThatStopsHoldsItsSourceWithinTwoRings(Direction direction) {
        start("");
        destination(direction).writing = new CompletableFuture<>();
        Transfer transfer = move(direction, LARGE);
        settle();
        assertThat(origin(direction).offered).isEqualTo(2 * RING);
        destination(direction).writing.complete(null);
        fabric.await(transfer.result());
    }

    @ParameterizedTest
    @EnumSource
    void corruptBytesNeverReachTheSink(Direction direction) {
        start("");
        destination(direction).writing = new CompletableFuture<>();
        Transfer transfer = move(direction, IN_PLACE);
        fabric.runUntil("the first write", () -> destination(direction).written > 0);
        origin(direction).corrupting = true;
        settle();
        destination(direction).writing.complete(null);
        expect(CORRUPT, transfer.result());
        expectRecords(CORRUPT);
        assertThat(destination(direction).commits).isZero();
        assertThat(destination(direction).written).isLessThan(2 * RING);
    }

    @Test
    void transfersShareASessionWithTheServicesOwnRequests() {
        start("");
        server.engine().bind("both", service.beside(Handlers.answering((_, bytes) -> completedFuture(bytes))));
        Session shared = fabric.await(client.engine().connect(server.address(), "both"));
        Transfer put = Transfers.client(shared).put("to", source(LARGE));
        ByteString greeting = ByteString.fromString("hello, service");
        assertThat((Object) fabric.await(shared.request(greeting))).isEqualTo(greeting);
        assertThat(fabric.await(put.result()).bytes()).isEqualTo(LARGE);
    }

    @Test
    void aKeyThatCannotBeCarriedIsRefused() {
        start("");
        expect(
                REJECTED,
                blobs.put("k".repeat(ObjectRequest.MAX_KEY_BYTES + 1), source(1))
                        .result());
        expect(REJECTED, blobs.prepareGet("half a pair: \uD83D", ByteRange.ALL));
        fabric.await(blobs.put("é".repeat(ObjectRequest.MAX_KEY_BYTES / 2), source(1))
                .result());
    }

    @Test
    void malformedFramesAreAnsweredAndCostNothing() {
        start("");
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            byte[] frame = new byte[9 + random.nextInt(70)];
            random.nextBytes(frame);
            ByteBuffer.wrap(frame).putLong(0x8952564258465201L).put((byte) (i % 14));
            assertThat(fabric.await(session.request(Payload.of(frame))).size()).isGreaterThan(Long.BYTES);
        }
        assertThat(server.engine().stats().count(Counter.HANDLER_FAILURES)).isZero();
        fabric.await(move(Direction.PUT, LARGE).result());
    }

    private ObjectSource stream(int size) {
        return local.watched(ObjectSources.stream(new ByteArrayInputStream(bytes(size))));
    }
}
