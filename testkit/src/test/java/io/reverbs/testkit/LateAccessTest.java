package io.reverbs.testkit;

import static io.reverbs.testkit.TestDevice.Moment.AFTER_EFFECT;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is applied twice, and what comes late never meets the memory's next user. */
class LateAccessTest extends TwoNodes {
    private static final int LARGE = 64 * 1024;
    private static final long OLD = 1;
    private static final long NEW = 2;

    private void maybeRebuild(boolean rebuild) {
        if (rebuild) {
            session.breakLane(0);
            degraded();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, auto", "true, auto", "false, off", "true, off"})
    void aHeldReadOfARevokedGrantNeverSeesTheNextUsersBytes(boolean rebuild, String windows) {
        connect("memory.windows = " + windows);
        Buffer first = lease(client, 4096, OLD);
        Buffer into = lease(server, 4096, 0);
        Grant grant = fabric.await(session.grant(first.all(), GrantTerms.READ));
        fabric.run(ofMillis(1));
        fabric.network().delay(server, client, ofMillis(50), Traffic.DATA);
        var read = accepted.read(grant.address(), into.all());
        fabric.run(ofMillis(1));

        grant.revoke();
        first.release();
        maybeRebuild(rebuild);
        Buffer meanwhile = lease(client, 4096, NEW);
        fabric.await(session.grant(meanwhile.all(), GrantTerms.READ));
        fabric.await(first.reclaimed());
        fabric.await(session.grant(lease(client, 4096, NEW).all(), GrantTerms.READ));
        fabric.network().heal();

        assertThat(fabric.awaitFailure(read).cause()).isIn(Cause.PEER_REJECTED, Cause.NO_SUCH_GRANT);
        assertThat(into.getLong(0)).isZero();
        assertWorks(session);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHeldPullOfATimedOutRequestNeverSeesTheNextRequestsBytes(boolean rebuild) {
        connect("");
        Buffer first = lease(client, LARGE, OLD);
        fabric.network().delay(server, client, ofMillis(50), Traffic.DATA);
        assertFails(session.withTimeout(ofMillis(5)).request(first.all()), Outcome.UNKNOWN, Cause.TIMED_OUT);
        first.release();
        assertThat(buffersOut(client)).isOne();

        maybeRebuild(rebuild);
        var next = session.request(lease(client, LARGE, NEW).all());
        fabric.network().heal();

        assertThat(fabric.await(next).head()).isEqualTo((byte) NEW);
        assertThat(service.received).extracting(ByteString::head).containsExactly((byte) OLD, (byte) NEW);
        fabric.await(first.reclaimed());
    }

    @Test
    void aWriteWhoseNoticeArrivedIsNotReplayed() {
        connect("");
        Buffer remote = lease(server, 64, 0);
        RemoteAddress address = grant(remote, GrantTerms.WRITE.withExclusive());
        List<Long> seen = new ArrayList<>();
        service.onReceived = _ -> {
            seen.add(remote.getLong(0));
            remote.putLong(0, NEW);
        };
        client.device().loseAcknowledgement(Opcode.WRITE);

        fabric.await(session.run(
                Chain.start().write(lease(client, 64, OLD).all(), address).thenNotify(Payload.EMPTY)));
        rebuilt();

        assertThat(seen).containsExactly(OLD);
        assertThat(remote.getLong(0)).isEqualTo(NEW);
    }

    @Test
    void anInterruptedWriteIsReplayedOnlyToAnExclusiveGrant() {
        connect("");
        Buffer source = lease(client, 64, OLD);
        Buffer own = lease(server, 64, 0);
        RemoteAddress exclusive = grant(own, GrantTerms.WRITE.withExclusive());
        RemoteAddress shared = grant(lease(server, 64, 0), GrantTerms.WRITE);

        client.device().failRequest(1, Status.RETRY_EXCEEDED, TestDevice.Moment.BEFORE_EFFECT, Opcode.WRITE);
        fabric.await(session.write(source.all(), exclusive));
        assertThat(own.getLong(0)).isEqualTo(OLD);

        client.device().failRequest(1, Status.RETRY_EXCEEDED, AFTER_EFFECT, Opcode.WRITE);
        assertFails(session.write(source.all(), shared), Outcome.UNKNOWN, Cause.LANE_BROKEN);
    }

    @Test
    void anAddWhoseReplyIsLostHasAnUnknownOutcomeAndCountsOnce() {
        connect("");
        Buffer counter = lease(server, 8, 100);
        RemoteAddress address = grant(counter, GrantTerms.ATOMIC);
        fabric.network().cut(server, client, Traffic.DATA);

        assertFails(session.fetchAndAdd(address, 1), Outcome.UNKNOWN, Cause.LANE_BROKEN);
        fabric.network().heal();
        assertWorks(session);

        assertThat(counter.getLong(0)).isEqualTo(101);
    }

    /** Until the peer has reset its end, the first copy could still land: after the replay, and after its notice. */
    @Test
    void anInterruptedWriteIsNotReplayedOnAnotherLaneWhileThePeerCouldTakeItsFirstCopy() {
        connect("session.lanes = 2");
        Buffer remote = lease(server, LARGE, 0);
        RemoteAddress address = grant(remote, GrantTerms.WRITE.withExclusive());
        fabric.network().partition(client, server, Traffic.CONTROL);
        client.device().failRequest(1, Status.RETRY_EXCEEDED, TestDevice.Moment.BEFORE_EFFECT, Opcode.WRITE);

        var write = session.write(lease(client, LARGE, OLD).all(), address).toCompletableFuture();

        assertThat(degraded().lane()).isOne();
        fabric.run(ofMillis(100));
        assertThat(write).isNotDone();
        fabric.network().heal();
        fabric.await(write);
        assertThat(remote.getLong(0)).isEqualTo(OLD);
    }
}
