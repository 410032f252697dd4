package io.reverbs.testkit;

import static io.reverbs.testkit.TestDevice.Moment.BEFORE_EFFECT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What each class of error does to its operation, and when a session gives up. */
class RecoveryPolicyTest extends TwoNodes {
    private RemoteAddress remote;
    private Buffer into;

    private void connectAndGrant(String hocon) {
        connect(hocon);
        remote = grant(lease(server, 8, 7), GrantTerms.READ);
        into = lease(client, 8, 0);
    }

    private CompletionStage<Done> readThatMeets(Status status) {
        client.device().failRequest(1, status, BEFORE_EFFECT, Opcode.READ);
        return session.read(remote, into.all());
    }

    private void survive(Status status) {
        fabric.awaitFailure(readThatMeets(status));
        rebuilt();
    }

    @ParameterizedTest
    @CsvSource({
        "RETRY_EXCEEDED, PEER_UNREACHABLE, ERRORS_PEER_UNREACHABLE",
        "RESPONSE_TIMEOUT, PEER_UNREACHABLE, ERRORS_PEER_UNREACHABLE",
        "FLUSHED, PEER_UNREACHABLE, ERRORS_PEER_UNREACHABLE",
        "RNR_RETRY_EXCEEDED, PEER_NOT_READY, ERRORS_PEER_NOT_READY"
    })
    void anErrorThatIsNotTheOperationsFaultReplaysIt(Status status, ErrorClass errorClass, Counter counter) {
        connectAndGrant("");

        fabric.await(readThatMeets(status));

        assertThat(into.getLong(0)).isEqualTo(7);
        assertThat(degraded())
                .matches(event ->
                        event.errorClass() == errorClass && event.detail().contains(status.name()));
        assertThat(client.engine().stats().count(counter)).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "REMOTE_ACCESS, PEER_REJECTED, PEER_REJECTED",
        "REMOTE_INVALID_REQUEST, PEER_REJECTED, PEER_REJECTED",
        "REMOTE_OPERATION, PEER_REJECTED, PEER_REJECTED",
        "LOCAL_PROTECTION, LOCAL_ERROR, LOCAL_ERROR",
        "LOCAL_LENGTH, LOCAL_ERROR, LOCAL_ERROR",
        "GENERAL, FATAL, DEVICE_FAILED"
    })
    void aBadOperationFailsAlone(Status status, ErrorClass errorClass, Cause cause) {
        connectAndGrant("");
        Buffer other = lease(client, 8, 0);

        var bad = readThatMeets(status);
        var behind = session.read(remote, other.all());
        var message = session.send(PING);

        assertFails(bad, Outcome.NOT_EXECUTED, cause);
        fabric.await(behind);
        fabric.await(message);
        assertThat(other.getLong(0)).isEqualTo(7);
        assertThat(degraded().errorClass()).isEqualTo(errorClass);
    }

    @Test
    void aFatalErrorCostsTheQueuePair() {
        connectAndGrant("");
        Set<Integer> before = client.device().queuePairs().keySet();

        survive(Status.FATAL);

        assertThat(client.device().queuePairs().keySet()).hasSize(1).isNotEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({
        "REMOTE_ACCESS, rejected-budget, TOO_MANY_REJECTIONS",
        "LOCAL_PROTECTION, local-error-budget, LOCAL_FAULT"
    })
    void aBudgetRefillsWithHealthyTimeAndClosesTheSessionOnceSpent(Status status, String budget, CloseReason reason) {
        connectAndGrant("recovery { refill-after = 10s, " + budget + " = 2 }");
        survive(status);
        survive(status);
        fabric.run(ofSeconds(10));
        survive(status);
        survive(status);

        readThatMeets(status);

        fabric.await(session.whenClosed());
        // The rejecting end keeps the same budget, and may be the first to give up.
        assertThat(Stream.of(session, accepted).map(end -> fabric.await(end.whenClosed())))
                .anyMatch(closed -> closed.reason() == reason && closed.detail().contains(budget));
    }

    @Test
    void rebuildsThatBringNoTrafficBackOffAndEndAtTheDeadline() {
        connect("queue-pair.ack-timeout = 4, recovery { min-backoff = 100ms, max-backoff = 800ms, deadline = 5s }");
        fabric.network().partition(client, server, Traffic.DATA);
        var send = session.send(PING);
        degraded();

        List<Long> tenths = IntStream.range(0, 6)
                .mapToObj(_ -> timed(this::degraded).toMillis() / 100)
                .toList();

        assertThat(tenths).containsExactly(0L, 1L, 2L, 4L, 8L, 8L);
        assertFails(send, Outcome.UNKNOWN, Cause.SESSION_CLOSED);
        assertThat(assertCloses(session, CloseReason.PEER_UNREACHABLE).detail()).contains("recovery.deadline");
        assertThat(fabric.now()).isBetween(ofSeconds(5), ofMillis(5100));
    }

    @Test
    void aSessionMayHaveAPolicyOfItsOwn() {
        start("");
        ReverbsSettings strict = ReverbsSettings.defaults().with("recovery.local-error-budget", 0);
        session = fabric.await(
                client.engine().connect(server.address(), Service.NAME, clientService, ConnectOptions.from(strict)));

        client.device().failRequest(1, Status.LOCAL_PROTECTION, BEFORE_EFFECT);

        assertCloses(session, CloseReason.LOCAL_FAULT);
    }

    @Test
    void aSessionThatNeverCarriedTrafficReportsAMisconfiguration() {
        start("queue-pair.ack-timeout = 10");
        fabric.network().partition(client, server, Traffic.DATA);

        OperationException failure = fabric.awaitFailure(client.engine().connect(server.address(), Service.NAME));

        assertThat(failure).hasMessageContainingAll("MISCONFIGURED", "MTU", "firewall");
        assertThat(client.events().all(SessionEvent.Degraded.class)).hasSizeLessThanOrEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"POLL", "ARM"})
    void aRebuildOutlastsTheFailureOfAnyCall(VerbsCall call) {
        connectAndGrant("");
        fabric.nodes().forEach(node -> node.device().failCall(call, 2, VerbsException.EINVAL));

        fabric.await(readThatMeets(Status.RETRY_EXCEEDED));

        assertThat(into.getLong(0)).isEqualTo(7);
        assertWorks(session);
    }

    @Test
    void aWriteWhoseArenaClosesWhileItWaitsFailsAloneAndCostsNoRebuild() {
        connect("");
        RemoteAddress address = grant(lease(server, 8, 0), GrantTerms.WRITE);
        Arena arena = Arena.ofShared();
        try (Buffer own = fabric.await(client.engine().register(arena.allocate(8)))) {
            fabric.network().partition(client, server, Traffic.CONTROL);
            session.breakLane(0);
            degraded();
            var write = session.write(own.all(), address);
            var behind = session.send(PING);
            fabric.run(ofMillis(1));

            arena.close();
            fabric.network().heal();

            assertFails(write, Outcome.NOT_EXECUTED, Cause.LOCAL_ERROR);
            fabric.await(behind);
            assertThat(client.events().all(SessionEvent.Degraded.class)).hasSize(1);
        }
    }
}
