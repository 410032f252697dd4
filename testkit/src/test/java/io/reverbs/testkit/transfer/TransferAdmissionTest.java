package io.reverbs.testkit.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static io.reverbs.engine.transfer.TransferOutcome.CANCELLED;
import static io.reverbs.engine.transfer.TransferOutcome.COMPLETED;
import static io.reverbs.engine.transfer.TransferOutcome.LIMIT_REACHED;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.EngineStats;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.Ticket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The staging and ready quotas. */
class TransferAdmissionTest extends TransferFixture {
    @Test
    void stagingIsRefusedByNameBeforeTheStoreIsAsked() {
        start("", "admission { max-staging = 48KiB, max-staging-per-principal = 32KiB }");
        TransferClient other = Transfers.client(connect("other"));
        List<Ticket> tickets = List.of(prepare(blobs), prepare(blobs));
        assertThat(expect(LIMIT_REACHED, blobs.prepareGet("from", ByteRange.ALL)))
                .hasMessageContaining("reverbs.admission.max-staging-per-principal = 32768");
        Ticket others = prepare(other);
        assertThat(expect(LIMIT_REACHED, other.put("to", source(1)).result()))
                .hasMessageContaining("reverbs.admission.max-staging = 49152");
        assertThat(store.opened).isEqualTo(3);

        tickets.forEach(blobs::cancel);
        other.cancel(others);
        expectRecords(LIMIT_REACHED, LIMIT_REACHED, CANCELLED, CANCELLED, CANCELLED);
    }

    @Test
    void aTicketThatFindsNoSlotStaysGoodButAOneCallTransferEnds() {
        start("admission.max-ready-per-principal = 1");
        store.writing = new CompletableFuture<>();
        Transfer running = move(Direction.PUT, LARGE);
        settle();
        Ticket ticket = prepare(blobs);
        assertThat(expect(LIMIT_REACHED, blobs.ready(ticket, source(LARGE)).result()))
                .hasMessageContaining("reverbs.admission.max-ready-per-principal = 1");
        expect(LIMIT_REACHED, move(Direction.GET, LARGE).result());
        expect(LIMIT_REACHED, move(Direction.PUT, 1).result());

        store.writing.complete(null);
        fabric.await(running.result());
        fabric.await(blobs.ready(ticket, source(LARGE)).result());
        expectRecords(LIMIT_REACHED, LIMIT_REACHED, COMPLETED, COMPLETED);
    }

    @Test
    void aTenantAtItsQuotaNeitherSlowsNorRefusesAnother() {
        start("", "admission { max-staging = 1MiB, max-staging-per-principal = 768KiB }");
        TransferClient greedy = Transfers.client(connect("other"));
        fabric.await(move(Direction.GET, LARGE).result());
        int alone = getsInAWhile();

        store.writing = new CompletableFuture<>();
        IntStream.range(0, 32).forEach(_ -> greedy.put("held", source(LARGE)));
        fabric.run(Duration.ofSeconds(1));
        assertThat(expect(LIMIT_REACHED, greedy.put("one more", source(LARGE)).result()))
                .hasMessageContaining("max-ready-per-principal");
        List<Ticket> tickets = Stream.generate(() -> prepare(greedy)).limit(16).toList();
        assertThat(expect(LIMIT_REACHED, greedy.preparePut("one more", ByteRange.ALL, LARGE)))
                .hasMessageContaining("max-staging-per-principal");
        int beside = getsInAWhile();

        assertThat(server.engine().stats().readyTransfers()).isEqualTo(32);
        assertThat(alone).isGreaterThanOrEqualTo(10);
        assertThat(beside).isGreaterThanOrEqualTo(alone * 4 / 5);
        tickets.forEach(greedy::cancel);
        store.writing.complete(null);
    }

    /** One after another, in virtual time. A refusal fails the test. */
    private int getsInAWhile() {
        Duration until = fabric.now().plusMillis(50);
        int gets = 0;
        for (; fabric.now().compareTo(until) < 0; gets++) {
            fabric.await(move(Direction.GET, LARGE).result());
        }
        return gets;
    }

    @Test
    void theDefaultLimitsCanBeReachedTogether() {
        start("transfer.chunk-size = 256KiB", "transfer.chunk-size = 256KiB");
        List<Session> sessions = List.of(session, connect("other"), connect("third"), connect("fourth"));
        List<List<Ticket>> tickets = sessions.stream()
                .map(Transfers::client)
                .map(tenant -> Stream.generate(() -> tenant.preparePut("to", ByteRange.ALL, UNKNOWN_LENGTH))
                        .limit(1024)
                        .toList())
                .map(stages -> stages.stream().map(fabric::await).toList())
                .toList();
        local.reading = new CompletableFuture<>();
        for (int tenant = 0; tenant < 2; tenant++) {
            TransferClient readying = Transfers.client(sessions.get(tenant));
            tickets.get(tenant).subList(0, 32).forEach(ticket -> readying.ready(ticket, source(1)));
        }
        fabric.run(Duration.ofSeconds(1));

        EngineStats stats = server.engine().stats();
        assertThat(stats.stagingBytes()).isEqualTo(4L << 30);
        assertThat(stats.readyTransfers()).isEqualTo(64);
        assertThat(stats.waitingLeases()).isZero();
        local.reading.complete(null);
        settle();
        sessions.forEach(Session::close);
    }

    @Test
    void ringsShrinkWhereMemoryIsShortSoThatNoneWaits() {
        start("transfer.chunk-size = 256KiB, memory.max-size = 8MiB");
        local.reading = new CompletableFuture<>();
        List<Transfer> puts =
                Stream.generate(() -> move(Direction.PUT, 1 << 20)).limit(12).toList();
        fabric.run(Duration.ofSeconds(1));
        assertThat(server.engine().stats().readyTransfers()).isEqualTo(12);
        assertThat(server.engine().stats().waitingLeases()).isZero();
        local.reading.complete(null);
        puts.forEach(put -> fabric.await(put.result()));
        assertThat(store.objects.get("to")).isEqualTo(bytes(1 << 20));
    }

    @Test
    void aSmallObjectReservesLessAndTheSmallerEndSetsTheRing() {
        start("transfer.chunks = 2", "");
        store.objects.put("from", bytes(10));
        fabric.await(blobs.prepareGet("from", ByteRange.ALL));
        assertThat(server.engine().stats().stagingBytes()).isEqualTo(CHUNK);
        assertThat(prepare(blobs).chunks()).isEqualTo(2);
        session.close();
    }

    @Test
    void aClientShortOfMemoryShrinksARingOfOneChunk() {
        start("transfer.chunk-size = 256KiB, memory.max-size = 8MiB", "transfer.chunk-size = 256KiB");
        store.writing = new CompletableFuture<>();
        IntStream.range(0, 10).forEach(_ -> blobs.put("held", source(1 << 20)));
        settle();
        Transfer small = move(Direction.PUT, 200_000);
        settle();
        store.writing.complete(null);
        fabric.await(small.result());
        assertThat(store.objects.get("to")).isEqualTo(bytes(200_000));
    }

    @Test
    void aTransferThatEndsWhileItWaitsForMemoryLeavesTheQueue() {
        start("", "memory.max-size = 8MiB");
        try (var _ = fabric.await(server.engine().lease(8 << 20))) {
            Transfer put = move(Direction.PUT, LARGE);
            settle();
            assertThat(server.engine().stats().waitingLeases()).isOne();
            put.cancel();
            expectRecords(CANCELLED);
            assertThat(server.engine().stats().waitingLeases()).isZero();
        }
    }
}
