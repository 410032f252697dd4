package io.reverbs.testkit.transfer;

import static io.reverbs.engine.transfer.TransferOutcome.CANCELLED;
import static io.reverbs.engine.transfer.TransferOutcome.COMPLETED;
import static io.reverbs.engine.transfer.TransferOutcome.IN_DOUBT;
import static io.reverbs.engine.transfer.TransferOutcome.SESSION_FAILED;
import static io.reverbs.engine.transfer.TransferOutcome.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.transfer.Transfer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.testkit.Habit;
import io.reverbs.testkit.Traffic;
import io.reverbs.verbs.Opcode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transfers while lanes, networks and nodes fail. */
class TransferRecoveryTest extends TransferFixture {
    @ParameterizedTest
    @EnumSource
    void rebuildsResumeATransfer(Direction direction) {
        start("session.lanes = 2");
        moveThroughRebuilds(direction);
    }

    @ParameterizedTest
    @EnumSource
    void rebuildsResumeATransferWithoutMemoryWindows(Direction direction) {
        start("", Habit.NO_WINDOWS);
        moveThroughRebuilds(direction);
    }

    private void moveThroughRebuilds(Direction direction) {
        Transfer transfer = move(direction, LARGE);
        List<Runnable> faults = List.of(
                () -> session.breakLane(0),
                () -> server.device().loseAcknowledgement(Opcode.READ, Opcode.WRITE),
                () -> client.device().loseAcknowledgement());
        for (int i = 0; i < faults.size(); i++) {
            long mark = (i + 1L) * LARGE / 5;
            fabric.runUntil("progress", () -> transfer.bytes() > mark);
            faults.get(i).run();
            client.events().expect(SessionEvent.Rebuilt.class);
        }
        fabric.await(transfer.result());

        assertThat(destination(direction).objects.get("to")).isEqualTo(bytes(LARGE));
        assertThat(destination(direction).written)
                .as("nothing is written twice")
                .isEqualTo(LARGE);
        assertThat(store.opened).isOne();
        expectRecords(COMPLETED);
    }

    @Test
    void aCancelUnderADelayedReadWaitsForIt() {
        start("");
        Transfer put = move(Direction.PUT, LARGE);
        fabric.runUntil("progress", () -> put.bytes() > RING);
        fabric.network().delay(server, client, Duration.ofMillis(100), Traffic.DATA);
        fabric.run(Duration.ofMillis(150));
        put.cancel();
        expect(CANCELLED, put.result());
        expectNoRebuild();
    }

    @ParameterizedTest
    @EnumSource
    void aPartitionEndsBothHalves(Direction direction) {
        start("");
        Transfer transfer = move(direction, LARGE);
        fabric.runUntil("progress", () -> transfer.bytes() > RING);
        fabric.network().partition(client, server);
        expect(STALLED, transfer.result());
        assertThat(records).hasSize(1);
        assertThat(destination(direction).commits).isZero();
    }

    @Test
    void aPutWhoseSessionDiesDuringItsCommitIsInDoubtButRecordedTruly() {
        start("");
        store.committing = new CompletableFuture<>();
        Transfer put = move(Direction.PUT, LARGE);
        settle();
        session.abort("gone");
        expect(IN_DOUBT, put.result());
        settle();
        store.committing.complete(null);
        expectRecords(COMPLETED);
    }

    @ParameterizedTest
    @EnumSource
    void anEngineThatStopsEndsItsTransfersGracefully(Direction direction) {
        start("");
        destination(direction).writing = new CompletableFuture<>();
        Transfer transfer = move(direction, LARGE);
        settle();
        fabric.await(server.engine().stop());
        expect(SESSION_FAILED, transfer.result());
        expectRecords(SESSION_FAILED);
        assertThat(client.events().expect(SessionEvent.Closed.class).reason()).isEqualTo(CloseReason.GRACEFUL);
        expect(SESSION_FAILED, move(direction, LARGE).result());
    }

    @Test
    void aSlowSinkThatIsDrainingTheLastRingOfAGetHasNotStalled() {
        start("");
        local.writing = new CompletableFuture<>();
        Transfer get = move(Direction.GET, RING);
        for (int chunk = 0; chunk < RING / CHUNK; chunk++) {
            fabric.run(Duration.ofSeconds(20));
            CompletableFuture<Void> pending = local.writing;
            local.writing = new CompletableFuture<>();
            pending.complete(null);
        }
        fabric.await(get.result());
        expectRecords(COMPLETED);
    }
}
