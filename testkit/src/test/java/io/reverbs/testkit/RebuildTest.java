package io.reverbs.testkit;

import static io.reverbs.testkit.TestDevice.Moment.BEFORE_EFFECT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.SessionStatus;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.Status;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The two ends agree on each generation, whatever the control messages and the devices do. */
class RebuildTest extends TwoNodes {
    private void assertPaired() {
        fabric.run(ofMillis(1));
        var near = client.device().queuePairs();
        var far = server.device().queuePairs();
        assertThat(far).hasSameSizeAs(near);
        near.forEach((number, here) -> {
            QueuePair.Attributes there = far.get(here.remoteNumber());
            assertThat(List.of(here.state(), there.state())).containsOnly(QueuePair.State.READY_TO_SEND);
            assertThat(there.remoteNumber()).isEqualTo(number);
            assertThat(here.sendPsn()).isEqualTo(there.receivePsn());
            assertThat(here.receivePsn()).isEqualTo(there.sendPsn());
        });
    }

    @Test
    void aRebuildEndsAllItsOperationsWhileAnotherHandshakeHangs() {
        connect("");
        TestNode silent = fabric.node("silent");
        silent.freeze();
        var hanging = client.engine().connect(silent.address(), Service.NAME).toCompletableFuture();
        RemoteAddress remote = grant(lease(server, 4096, 7), GrantTerms.READ);
        client.device().failRequest(1, Status.RETRY_EXCEEDED, BEFORE_EFFECT, Opcode.READ);
        List<Buffer> targets =
                IntStream.range(0, 64).mapToObj(_ -> lease(client, 4096, 0)).toList();

        var reads =
                targets.stream().map(into -> session.read(remote, into.all())).toList();

        assertThat(timed(() -> reads.forEach(fabric::await))).isLessThan(ofMillis(10));
        assertThat(rebuilt().generation()).isEqualTo(1);
        assertThat(hanging).isNotDone();
        assertThat(targets).allMatch(target -> target.getLong(0) == 7);
        targets.forEach(Buffer::release);
        assertThat(buffersOut(client)).isZero();
    }

    /** The drain times out, and the old completions come when the new generation has requests of its own posted. */
    @Test
    void completionsOfAnOldGenerationChangeNothing() {
        connect("recovery.drain-timeout = 5ms");
        Buffer remote = lease(server, 8, 100);
        RemoteAddress counter = grant(remote, GrantTerms.ATOMIC);
        client.device().delaySendCompletions(ofMillis(50));
        var old = IntStream.range(0, 8)
                .mapToObj(_ -> session.fetchAndAdd(counter, 1))
                .toList();
        fabric.run(ofMillis(1));
        accepted.breakLane(0);
        old.forEach(add -> assertFails(add, Outcome.UNKNOWN, Cause.LANE_BROKEN));
        fabric.run(ofMillis(20));

        fabric.network().cut(client, server, Traffic.DATA);
        var fresh = session.fetchAndAdd(counter, 1).toCompletableFuture();
        fabric.run(ofMillis(100));
        assertThat(fresh).isNotDone();
        fabric.network().heal();

        assertThat(fabric.await(fresh)).isEqualTo(108);
        assertThat(client.events().all(SessionEvent.Degraded.class)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"REFUSES_RESET", "IGNORES_RESET"})
    void aNewQueuePairTakesOverFromOneThatCannotLeaveError(Habit habit) {
        connect("", habit);
        Set<Integer> before = client.device().queuePairs().keySet();
        client.device().loseAcknowledgement();

        sendNumbered(session, 20).forEach(fabric::await);
        rebuilt();

        assertWorks(session);
        assertThat(client.device().queuePairs()).hasSize(1).doesNotContainKeys(before.toArray(Integer[]::new));
        assertThat(service.received)
                .startsWith(numbers(20).toArray(ByteString[]::new))
                .hasSize(21);
        assertPaired();
    }

    @Test
    void aQueuePairThatCanBeResetIsKept() {
        connect("");
        Set<Integer> before = client.device().queuePairs().keySet();

        session.breakLane(0);
        rebuilt();

        assertThat(client.device().queuePairs().keySet()).isEqualTo(before);
    }

    @Test
    void aLateAnswerForAnEarlierGenerationIsDropped() {
        connect("recovery.control-retry = 5ms", Habit.REFUSES_RESET);
        fabric.network().delay(server, client, ofMillis(100), Traffic.CONTROL);
        session.breakLane(0);
        fabric.run(ofMillis(2));
        fabric.network().heal();
        assertThat(rebuilt().generation()).isEqualTo(1);
        fabric.network().delay(server, client, ofMillis(200), Traffic.CONTROL);

        session.breakLane(0); // The answers for generation 1 come while this end waits for those for 2.

        assertThat(rebuilt().generation()).isEqualTo(2);
        assertPaired();
        assertWorks(session);
    }

    @Test
    void bothEndsStartARebuildAtOnceAndOneGenerationStaysUp() {
        connect("");
        fabric.network().garbleControl(0.2, 0.6, ofMillis(30));
        for (int round = 1; round <= 20; round++) {
            session.breakLane(0);
            accepted.breakLane(0);
            assertThat(rebuilt().generation()).isEqualTo(round);
            assertThat(server.events().expect(SessionEvent.Rebuilt.class).generation())
                    .isEqualTo(round);
        }
        fabric.run(ofSeconds(30));

        assertThat(client.events().all(SessionEvent.Degraded.class)).hasSize(20);
        assertPaired();
    }

    @Test
    void repeatedAndReorderedHandshakesBothWaysOpenOneSessionEach() {
        start("");
        client.engine().bind(Service.NAME, clientService);
        fabric.network().garbleControl(0.2, 0.6, ofMillis(30));

        var there = client.engine().connect(server.address(), Service.NAME);
        var back = server.engine().connect(client.address(), Service.NAME);
        assertWorks(fabric.await(there));
        assertWorks(fabric.await(back));
        fabric.run(ofSeconds(30));

        assertThat(fabric.nodes()).allMatch(node -> node.engine().stats().sessions() == 2);
        assertPaired();
    }

    @Test
    void aRebuildWaitsForTheGidAndFindsItInAnotherSlot() {
        connect("");
        client.device().portDown();
        client.device().moveGid(ofMillis(700));
        fabric.after(ofMillis(500), client.device()::portUp);
        var sends = sendNumbered(session, 10);

        assertThat(degraded().detail()).contains("port is down");
        assertThat(rebuilt().outage()).isBetween(ofMillis(699), ofMillis(705));
        sends.forEach(fabric::await);
        assertThat(service.received).isEqualTo(numbers(10));
    }

    @Test
    void aMovedGidIsFoundOnADeviceThatRaisesNoEvents() {
        connect("", Habit.NO_EVENTS);
        server.device().moveGid(ofSeconds(3));

        assertWorks(session);
        assertThat(degraded().detail()).contains("RETRY_EXCEEDED");
    }

    @Test
    void oneLaneRebuildsWhileTheOthersCarryOn() {
        connect("session.lanes = 3");
        RemoteAddress remote = grant(lease(server, 1 << 20, 7), GrantTerms.READ);
        Buffer into = lease(client, 1 << 20, 0);
        fabric.network().partition(client, server, Traffic.CONTROL);

        session.breakLane(1);
        fabric.await(session.read(remote, into.all()));

        assertThat(into.getLong(0)).isEqualTo(7);
        assertThat(fabric.await(session.status()).lanes())
                .extracting(SessionStatus.Lane::up)
                .containsExactly(true, false, true);
        fabric.network().heal();
        assertThat(rebuilt().lane()).isEqualTo(1);
    }
}
