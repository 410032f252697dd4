package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionHandler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A peer reaches only what it was granted, and memory returns only on evidence: with windows and without. */
abstract class GrantContract extends TwoEngines {
    private static final int OLD = 1;
    private static final int NEW = 2;
    private static final Duration BRIEFLY = Duration.ofMillis(50);

    abstract boolean hasWindows();

    /** Requests are kept and never answered. */
    private BlockingQueue<byte[]> connectToMute(String hocon) {
        BlockingQueue<byte[]> seen = new LinkedBlockingQueue<>();
        connect(hocon, _ -> new SessionHandler() {
            @Override
            public void onMessage(LoopSession loop, Message message) {
                seen.add(message.toByteArray());
            }

            @Override
            public void onRequest(LoopSession loop, long id, Message request) {
                onMessage(loop, request);
            }
        });
        return seen;
    }

    /** If the access outruns the news of the grant's end, it is the device that refuses it. */
    private static void assertGone(CompletionStage<?> access) {
        assertThat(failureOf(access).cause()).isIn(Cause.NO_SUCH_GRANT, Cause.PEER_REJECTED);
    }

    @Test
    void aGrantKeepsReleasedMemoryAndOnceRevokedCannotReachItsNextHolder() {
        connect("", ECHO);
        try (Buffer source = filled(client, 4096, OLD)) {
            Buffer first = await(server.lease(4096));
            long place = first.segment().address();
            Grant grant = await(accepted.grant(first.all(), GrantTerms.WRITE));
            first.release();
            await(session.write(source.all(), grant.address()));
            assertThat(server.stats().buffers()).isOne();

            await(grant.revoke());
            try (Buffer second = await(server.lease(4096))) {
                assertThat(second.segment().address()).isEqualTo(place);
                assertGone(session.write(source.all(), grant.address()));
                assertFilled(second, 0);
            }
        }
    }

    @Test
    void aGrantEndsAtItsExpiryOrWithItsSession() {
        connect("", ECHO);
        try (Buffer remote = await(server.lease(8));
                Buffer local = await(client.lease(8))) {
            Grant lasting = await(accepted.grant(remote.all(), GrantTerms.READ.withExpiry(Duration.ofDays(200_000))));
            Grant brief = await(accepted.grant(remote.all(), GrantTerms.READ.withExpiry(BRIEFLY)));
            await(brief.ended());
            await(session.read(lasting.address(), local.all()));
            assertGone(session.read(brief.address(), local.all()));
            session.abort("the test says so");
            await(lasting.ended());
        }
    }

    @Test
    void anExclusiveGrantSharesItsBytesOnlyWithReaders() {
        connect("", ECHO);
        try (Buffer buffer = await(server.lease(300))) {
            Grant exclusive = await(accepted.grant(buffer.slice(100, 100), GrantTerms.WRITE.withExclusive()));
            await(accepted.grant(buffer.all(), GrantTerms.READ));
            await(accepted.grant(buffer.slice(200, 100), GrantTerms.WRITE));
            assertThat(failureOf(accepted.grant(buffer.slice(0, 101), GrantTerms.ATOMIC)))
                    .hasMessageContainingAll("ACCESS_DENIED", "exclusive");

            await(exclusive.revoke());
            await(accepted.grant(buffer.slice(0, 200), GrantTerms.WRITE.withExclusive()));
            assertThat(failureOf(accepted.grant(buffer.slice(299, 1), GrantTerms.WRITE.withExclusive())))
                    .hasMessageContaining("exclusive");
        }
    }

    @Test
    void grantsAreLimitedAndTheirRoomServesAgainAndAgain() {
        connect("session.max-grants = 1", ECHO);
        try (Buffer remote = await(server.lease(8));
                Buffer local = await(client.lease(8))) {
            for (int round = 0; round < 20; round++) {
                remote.putLong(0, round);
                Grant grant = await(accepted.grant(remote.all(), GrantTerms.READ));
                assertThat(failureOf(accepted.grant(remote.all(), GrantTerms.READ)))
                        .hasMessageContainingAll("LIMIT_REACHED", "reverbs.session.max-grants");
                await(session.read(grant.address(), local.all()));
                assertThat(local.getLong(0)).isEqualTo(round);
                await(grant.revoke());
            }
        }
    }

    @Test
    void anAddressCannotBeStretchedOrUsedInAnotherSession() {
        connect("", ECHO);
        Session other = await(client.connect(server.address(), "service"));
        try (Buffer remote = await(server.lease(128));
                Buffer local = filled(client, 8, OLD)) {
            RemoteAddress at =
                    await(accepted.grant(remote.slice(0, 64), GrantTerms.WRITE)).address();
            RemoteAddress stretched = new RemoteAddress(at.peer(), at.grant(), 128, 57);
            assertThat(failureOf(session.write(local.all(), stretched)).cause()).isEqualTo(Cause.OUT_OF_BOUNDS);
            assertThat(failureOf(other.write(local.all(), at)).cause()).isEqualTo(Cause.NO_SUCH_GRANT);
            assertFilled(remote, 0);
        }
    }

    @Test
    void aGrantOnTheUsersOwnSegmentHoldsOnEveryLaneAcrossRebuilds() {
        connect("session.lanes = 2", ECHO);
        try (Arena arena = Arena.ofShared()) {
            MemorySegment own = arena.allocate(1_500_000);
            Buffer remote = await(server.register(own));
            Grant grant = await(accepted.grant(remote.all(), GrantTerms.READ));
            try (Buffer local = await(client.lease(own.byteSize()))) {
                for (int round = 1; round <= 3; round++) {
                    own.fill((byte) round);
                    await(session.read(grant.address(), local.all()));
                    assertThat(local.segment().mismatch(own)).isNegative();
                    rebuild(round % 2);
                }
            }
            remote.release();
            grant.revoke();
            await(remote.reclaimed());
        }
    }

    @ParameterizedTest(name = "rebuild between: {0}")
    @ValueSource(booleans = {false, true})
    void aLateReadOfAGrantNeverSeesTheNextRequestsBytes(boolean rebuild) {
        BlockingQueue<byte[]> seen = connectToMute("");
        Grant grant;
        try (Buffer first = filled(client, 4096, OLD)) {
            grant = await(session.grant(first.all(), GrantTerms.READ));
            Payload request = Payload.of(grant.address().toBytes());
            assertThat(failureOf(session.withTimeout(BRIEFLY).request(request)).cause())
                    .isEqualTo(Cause.TIMED_OUT);
        }
        RemoteAddress late = RemoteAddress.fromBytes(next(seen));
        if (rebuild) {
            rebuild(0);
        }
        try (Buffer landing = await(server.lease(4096));
                Buffer _ = filled(client, 4096, NEW)) {
            await(accepted.read(late, landing.all()));
            assertFilled(landing, OLD);

            await(grant.revoke());
            try (Buffer third = filled(client, 4096, NEW)) {
                await(session.grant(third.all(), GrantTerms.READ));
                assertGone(accepted.read(late, landing.all()));
            }
        }
    }

    @ParameterizedTest(name = "rebuild between: {0}")
    @ValueSource(booleans = {false, true})
    void aLateReadOfARequestNeverSeesTheNextRequestsBytes(boolean rebuild) {
        int size = 100_000;
        BlockingQueue<byte[]> seen = connectToMute("");
        // A paused server reads two windows ahead, and then cannot start on a message that is lent to it.
        int ahead = 2 * server.settings().session().window();
        accepted.onLoop(LoopSession::pause);
        await(accepted.status());
        try (Buffer blocker = await(client.lease(ahead))) {
            await(session.send(blocker.all()));
        }
        try (Buffer first = filled(client, size, OLD)) {
            assertThat(failureOf(session.withTimeout(BRIEFLY).request(first.all())))
                    .hasMessageStartingWith("UNKNOWN, TIMED_OUT");
            if (hasWindows()) {
                assertThatIllegalStateException().isThrownBy(first::segment).withMessageContaining("has failed");
            }
        }
        try (Buffer second = filled(client, size, NEW)) {
            session.send(second.all());
        }
        if (rebuild) {
            rebuild(0);
        }
        accepted.onLoop(LoopSession::resume);
        assertThat(next(seen)).hasSize(ahead);
        assertThat(next(seen)).hasSize(size).containsOnly(OLD);
        assertThat(next(seen)).hasSize(size).containsOnly(NEW);
    }
}
