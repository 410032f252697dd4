package io.reverbs.testkit.transfer;

import static io.reverbs.engine.transfer.TransferOutcome.ALREADY_READY;
import static io.reverbs.engine.transfer.TransferOutcome.CANCELLED;
import static io.reverbs.engine.transfer.TransferOutcome.COMPLETED;
import static io.reverbs.engine.transfer.TransferOutcome.EXPIRED;
import static io.reverbs.engine.transfer.TransferOutcome.IN_DOUBT;
import static io.reverbs.engine.transfer.TransferOutcome.NO_SUCH_TICKET;
import static io.reverbs.engine.transfer.TransferOutcome.SESSION_FAILED;
import static io.reverbs.engine.transfer.TransferOutcome.STALLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.Ticket;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Prepare, ready, cancel and the reaper. */
class TicketTest extends TransferFixture {
    @Test
    void anotherSessionOfThePrincipalMayReadyATicket() {
        start("loop.count = 2");
        Ticket ticket = prepare(blobs);
        assertThat(ticket.toString()).doesNotContain(ticket.secret().toString());
        fabric.await(Transfers.client(connect("default"))
                .ready(ticket, source(LARGE))
                .result());
        assertThat(store.objects.get("to")).isEqualTo(bytes(LARGE));
        fabric.run(Duration.ofSeconds(101));
        expectRecords(COMPLETED);
    }

    @Test
    void anotherPrincipalCanNeitherReadyNorCancel() {
        start("");
        store.objects.put("from", bytes(LARGE));
        Ticket ticket = fabric.await(blobs.prepareGet("from", ByteRange.ALL));
        TransferClient stranger = Transfers.client(connect("other"));
        expect(NO_SUCH_TICKET, stranger.ready(ticket, local.sink("stolen")).result());
        expect(NO_SUCH_TICKET, stranger.cancel(ticket));
        assertThat(local.written).isZero();

        fabric.await(blobs.ready(ticket, local.sink("to")).result());
        expectRecords(COMPLETED);
    }

    @Test
    void aRepeatedReadyIsRefusedAndHarmsNothing() {
        start("");
        Ticket ticket = prepare(blobs);
        store.writing = new CompletableFuture<>();
        Transfer first = blobs.ready(ticket, source(LARGE));
        settle();
        expect(ALREADY_READY, blobs.ready(ticket, source(LARGE)).result());
        store.writing.complete(null);
        fabric.await(first.result());
        expect(NO_SUCH_TICKET, blobs.ready(ticket, source(LARGE)).result());
        assertThat(store.objects.get("to")).isEqualTo(bytes(LARGE));
        expectRecords(COMPLETED);
    }

    @Test
    void aTicketExpiresAndALateReadyIsRefused() {
        start("");
        Ticket ticket = prepare(blobs);
        fabric.run(Duration.ofSeconds(99));
        assertThat(server.engine().stats().stagingBytes()).isEqualTo(RING);
        fabric.run(Duration.ofSeconds(2));
        expectRecords(EXPIRED);
        expect(NO_SUCH_TICKET, blobs.ready(ticket, source(LARGE)).result());
    }

    @Test
    void aTicketEndsWithItsCancelOrItsSession() {
        start("");
        Ticket cancelled = prepare(blobs);
        fabric.await(blobs.cancel(cancelled));
        expect(NO_SUCH_TICKET, blobs.ready(cancelled, source(LARGE)).result());
        prepare(blobs);
        session.close();
        expectRecords(CANCELLED, SESSION_FAILED);
    }

    @Test
    void aRunningTransferCanBeCancelledFromAnotherSession() {
        start("loop.count = 2");
        Ticket ticket = prepare(blobs);
        store.writing = new CompletableFuture<>();
        Transfer put = blobs.ready(ticket, source(LARGE));
        settle();
        fabric.await(Transfers.client(connect("default")).cancel(ticket));
        expect(CANCELLED, put.result());
        expectRecords(CANCELLED);
    }

    @ParameterizedTest
    @EnumSource
    void aCancelAtAnyMomentEndsCleanlyAndCostsNoRebuild(Direction direction) {
        start("");
        fabric.await(move(direction, 2 * RING).result());
        for (int size : new int[] {100, 2 * RING}) {
            Duration step =
                    fabric.await(move(direction, size).result()).duration().dividedBy(40);
            int cancelled = 0;
            for (int steps = 0; steps < 60; steps++) {
                destination(direction).objects.remove("to");
                Transfer transfer = move(direction, size);
                fabric.after(step.multipliedBy(steps), transfer::cancel);
                Throwable failure = fabric.await(transfer.result().handle((_, thrown) -> thrown));
                settle();
                if (failure != null) {
                    expect(CANCELLED, transfer.result());
                    cancelled++;
                }
                assertThat(destination(direction).objects.get("to")).isEqualTo(failure == null ? bytes(size) : null);
                assertThat(server.engine().stats().stagingBytes()).isZero();
            }
            assertThat(cancelled).isBetween(1, 59);
        }
        assertThat(records).hasSizeGreaterThanOrEqualTo(store.opened);
        expectNoRebuild();
    }

    @ParameterizedTest
    @EnumSource
    void whatAStoreOpensAfterACancelIsLetGo(Direction direction) {
        start("");
        store.opening = new CompletableFuture<>();
        Transfer transfer = move(direction, LARGE);
        settle();
        transfer.cancel();
        expect(CANCELLED, transfer.result());
        store.opening.complete(null);
        expectRecords(CANCELLED);
    }

    @Test
    void aSourceCannotReachStagingAfterItsTransferIsCancelled() {
        start("");
        local.reading = new CompletableFuture<>();
        Transfer put = move(Direction.PUT, IN_PLACE);
        settle();
        put.cancel();
        expect(CANCELLED, put.result());
        assertThatThrownBy(() -> local.lastOffered.fill((byte) 1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theSourceOfASmallObjectNeverSeesStaging() {
        start("");
        local.reading = new CompletableFuture<>();
        Transfer put = move(Direction.PUT, IN_PLACE - 1);
        settle();
        assertThat(local.lastOffered.isNative()).isFalse();
        local.reading.complete(null);
        fabric.await(put.result());
    }

    @Test
    void aCancelDuringTheCommitIsTooLate() {
        start("");
        store.committing = new CompletableFuture<>();
        Transfer put = move(Direction.PUT, LARGE);
        settle();
        put.cancel();
        settle();
        store.committing.complete(null);
        fabric.await(put.result());
        expectRecords(COMPLETED);
    }

    @ParameterizedTest
    @EnumSource
    void theServerReapsATransferWithoutProgress(Direction direction) {
        start("transfer.execute-timeout = 1h", "");
        local.reading = new CompletableFuture<>();
        local.writing = local.reading;
        Transfer transfer = move(direction, LARGE);
        assertThat(expect(STALLED, transfer.result())).hasMessageContaining("reverbs.transfer.execute-timeout");
        expectRecords(STALLED);
        assertThat(records.getFirst().duration()).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(31));
        expectNoRebuild();
    }

    @Test
    void aStoreThatNeverOpensIsReaped() {
        start("");
        store.opening = new CompletableFuture<>();
        expect(STALLED, blobs.preparePut("to", ByteRange.ALL, LARGE));
        expectRecords(STALLED);
    }

    @Test
    void aCommitThatHangsLeavesThePutInDoubt() {
        start("");
        store.committing = new CompletableFuture<>();
        expect(IN_DOUBT, move(Direction.PUT, LARGE).result());
        assertThat(store.unclosed).as("not aborted under its commit").isOne();
        store.committing.completeExceptionally(new IOException("gave up"));
        expectRecords(IN_DOUBT);
    }
}
