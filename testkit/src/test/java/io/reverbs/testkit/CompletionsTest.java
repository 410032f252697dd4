package io.reverbs.testkit;

import static io.reverbs.testkit.TestDevice.Moment.BEFORE_EFFECT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Completions come late, wrong or not at all. */
class CompletionsTest extends TwoNodes {
    private static final String QUICK_DRAIN = "recovery.drain-timeout = 100ms";

    /** Gives up a write that cannot cross, and returns how long after the lane broke its buffer came back. */
    private Duration timeToReclaim() {
        RemoteAddress remote = grant(lease(server, 4096, 0), GrantTerms.WRITE);
        Buffer source = lease(client, 4096, 1);
        fabric.network().cut(client, server, Traffic.DATA);
        assertFails(session.withTimeout(ofMillis(5)).write(source.all(), remote), Outcome.UNKNOWN, Cause.TIMED_OUT);
        source.release();
        fabric.run(ofMillis(100));
        assertThat(buffersOut(client)).as("a timeout frees nothing").isOne();

        client.device().portDown();
        Duration time = timed(() -> fabric.await(source.reclaimed()));

        assertThat(client.device().mayTouch(lease(client, 4096, 2))).isFalse();
        client.device().portUp();
        fabric.network().heal();
        assertWorks(session);
        return time;
    }

    @Test
    void withNoDrainMarkerTheDeadlineDestroysTheQueuePairAndOnlyThenMemoryReturns() {
        connect(QUICK_DRAIN, Habit.SWALLOWS_DRAIN_MARKER);
        int old = client.device().queuePairs().keySet().iterator().next();
        client.device().loseFlush(); // Or the write's own would be evidence enough.

        assertThat(timeToReclaim()).isBetween(ofMillis(100), ofMillis(102));
        assertThat(client.device().queuePairs()).doesNotContainKey(old);
    }

    @Test
    void theDrainDoesNotWaitForTheLastReceiveEvent() {
        connect(QUICK_DRAIN, Habit.NO_LAST_RECEIVE_EVENT);

        assertThat(timeToReclaim()).isLessThan(ofMillis(1));
    }

    @Test
    void aLaterFlushSpeaksForOneThatIsLost() {
        connect(QUICK_DRAIN);
        client.device().loseFlush();

        assertThat(timeToReclaim()).isLessThan(ofMillis(1));
        assertThat(fabric.story()).contains("loses the flush of WRITE");
    }

    @Test
    void aSharedReceiveThatAFailedQueuePairTookIsPostedAgain() {
        connect("loop.receive-depth = 4, session.packet-size = 64KiB", Habit.LOSES_RECEIVES);
        for (int round = 1; round <= 6; round++) {
            // The packet is longer than a link has in flight, so it is half in its receive when the lane breaks.
            fabric.network().delay(client, server, ofMillis(10), Traffic.DATA);
            var send = session.send(Payload.of(new byte[60_000]));
            fabric.run(ofMillis(15));
            accepted.breakLane(0);
            fabric.await(send);
            fabric.run(ofSeconds(10));

            assertThat(server.engine().stats().count(Counter.RECEIVES_RECLAIMED))
                    .isEqualTo(round);
        }
    }

    @Test
    void aLoopThatHasLostEveryReceiveOpensItsDeviceAgain() {
        connect("loop.receive-depth = 2, recovery.drain-timeout = 1ms", Habit.PURGES_COMPLETIONS);
        server.device().delayCompletions(ofMillis(50));
        session.send(Payload.of(new byte[40_000]));
        fabric.run(ofMillis(1));
        session.breakLane(0);
        fabric.run(ofMillis(10));
        server.device().heal();

        assertCloses(accepted, CloseReason.DEVICE_FAILED);
        fabric.run(ofSeconds(1));

        assertWorks(open(client));
    }

    @Test
    void aBusySessionClosesOnADeviceThatRaisesNoEvents() {
        connect("", Habit.NO_EVENTS);
        Session other = open(client);
        var cut = sendNumbered(session, 500);
        fabric.run(Duration.ofNanos(10_000));

        assertThat(timed(() -> fabric.await(session.abort("enough")))).isLessThan(ofMillis(5));
        assertCloses(accepted, CloseReason.PEER_CLOSED);

        assertThat(cut).allMatch(CompletableFuture::isDone);
        assertThat(client.device().queuePairs()).hasSize(1);
        assertWorks(other);
        assertThat(client.events().all(SessionEvent.Degraded.class)).isEmpty();
    }

    @Test
    void junkInErrorCompletionsSettlesEachRequestAsWhatItWas() {
        connect("", Habit.JUNK_IN_ERRORS);
        Buffer remote = lease(server, 8, 7);
        RemoteAddress address = grant(remote, GrantTerms.READ.withAtomic());
        Buffer into = lease(client, 8, 0);
        for (int round = 0; round < 10; round++) {
            client.device().failRequest(1, Status.RETRY_EXCEEDED, BEFORE_EFFECT, Opcode.READ);
            into.putLong(0, 0);
            var read = session.read(address, into.all());
            var add = session.fetchAndAdd(address, 1);
            var send = session.send(numbered(round));

            assertFails(add, Outcome.UNKNOWN, Cause.LANE_BROKEN);
            fabric.await(read);
            fabric.await(send);
            assertThat(into.getLong(0)).isEqualTo(7);
            rebuilt();
        }
        assertThat(service.received).isEqualTo(numbers(10));
        assertThat(clientService.received).isEmpty();
    }

    @Test
    void aHandlerThatThrowsInTheMiddleOfABatchFailsOnlyItsRequest() {
        connect("");
        service.onReceived = bytes -> {
            if (bytes.equals(numbered(5))) {
                throw new IllegalStateException("Not five");
            }
        };

        var replies = numbers(10).stream().map(session::request).toList();

        assertFails(replies.get(5), Outcome.UNKNOWN, Cause.REQUEST_FAILED);
        IntStream.range(0, 10)
                .filter(i -> i != 5)
                .forEach(i -> assertThat(fabric.await(replies.get(i))).isEqualTo(numbered(i)));
        assertThat(service.received).isEqualTo(numbers(10));
    }

    /** The device fails the test if its send queue overflows. */
    @Test
    void aSendQueueOfFourNeverOverflowsThoughItsCompletionsLag() {
        connect(
                "queue-pair.send-depth = 4, session { packet-size = 256, window = 1KiB, heartbeat-interval = 1ms }",
                Habit.FREES_SLOTS_ON_POLL);
        fabric.nodes().forEach(node -> node.device().delaySendCompletions(ofMillis(3)));
        Buffer lent = lease(client, 64, 0);

        var sends = Stream.concat(sendNumbered(session, 500).stream(), sendNumbered(accepted, 500).stream())
                .toList();
        for (int i = 0; i < 10; i++) {
            fabric.await(
                    fabric.await(session.grant(lent.all(), GrantTerms.READ)).revoke());
        }
        sends.forEach(fabric::await);

        assertThat(service.received).isEqualTo(numbers(500)).isEqualTo(clientService.received);
        assertThat(client.events().all(SessionEvent.Degraded.class)).isEmpty();
    }

    @Test
    void aCompletionThatLandsJustBeforeTheArmingIsHandledAtOnce() {
        connect("session { heartbeat-interval = 1h, heartbeat-timeout = 2h }");
        server.device().completeJustBeforeArming();

        session.onLoop(loop -> loop.tell(Payloads.of(PING)));
        fabric.run(Duration.ofNanos(100_000));

        assertThat(service.received).containsExactly(PING);
    }
}
