package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Chain;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a session does between two actor systems, on real threads and a real provider. */
abstract class SessionContract extends OnProvider {
    private Node here;
    private Node there;
    private Engine client;
    private Engine server;
    private Session session;
    private Session accepted;
    private BlockingQueue<byte[]> received;

    /** Whether the engines bind windows under {@link #provider}. */
    boolean hasWindows() {
        return true;
    }

    @BeforeAll
    void startNodes() {
        here = newNode();
        there = newNode();
    }

    @AfterEach
    void nothingIsLeft() {
        here.stopEngines();
        there.stopEngines();
        assertThat(List.of(client.stats(), server.stats())).allSatisfy(stats -> {
            assertThat(stats.buffers()).isZero();
            assertThat(stats.queuePairs()).isZero();
        });
    }

    private void connect(String hocon) {
        String settings = provider() + "\nsession.connect-timeout = 100s\n" + hocon;
        client = here.engine(settings);
        server = there.engine(settings);
        received = new LinkedBlockingQueue<>();
        CompletableFuture<Session> other = new CompletableFuture<>();
        server.bind("echo", opened -> {
            other.complete(opened);
            return new SessionHandler() {
                @Override
                public void onMessage(LoopSession loop, Message message) {
                    received.add(message.toByteArray());
                }

                @Override
                public void onRequest(LoopSession loop, long id, Message request) {
                    if (request.length() == 3) {
                        throw new IllegalStateException("Three is unlucky");
                    }
                    try (Buffer pulled = request.retainBuffer()) {
                        loop.reply(id, pulled == null ? request : pulled.all());
                    }
                }
            };
        });
        session = await(client.connect(server.address(), "echo"));
        accepted = await(other);
    }

    private static byte[] bytes(int size, long seed) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    private static Buffer filled(Engine engine, byte[] bytes) {
        Buffer buffer = await(engine.lease(bytes.length));
        buffer.put(0, bytes, 0, bytes.length);
        return buffer;
    }

    private static byte[] contents(Buffer buffer) {
        byte[] bytes = new byte[(int) buffer.size()];
        buffer.get(0, bytes, 0, bytes.length);
        return bytes;
    }

    private static void assertRefused(CompletionStage<?> stage, Outcome outcome, Cause cause) {
        assertThatThrownBy(() -> await(stage)).isInstanceOfSatisfying(OperationException.class, failure -> {
            assertThat(failure.cause()).isEqualTo(cause);
            assertThat(failure.outcome()).isEqualTo(outcome);
        });
    }

    @Test
    void requestsOfEverySizeComeBackWhole() {
        connect("");
        for (int size : new int[] {0, 1, 468, 469, 16_339, 16_340, 16_341, 65_535, 65_536, 3_000_000}) {
            byte[] bytes = bytes(size, size);
            assertThat(await(session.request(Payload.of(bytes))).toArray()).isEqualTo(bytes);
            ByteString rope = ByteString.fromArray(bytes, 0, size / 3)
                    .concat(ByteString.fromArray(bytes).drop(size / 3));
            assertThat(await(session.request(rope)).toArray()).isEqualTo(bytes);
            if (size > 0) {
                try (Buffer buffer = filled(client, bytes)) {
                    assertThat(await(session.request(buffer.all())).toArray()).isEqualTo(bytes);
                }
            }
        }
    }

    @Test
    void aLargeMessageInABufferIsReadThroughAWindowAndOtherwiseSent() throws InterruptedException {
        connect("");
        byte[] bytes = bytes(1 << 20, 1);
        try (Buffer buffer = filled(client, bytes)) {
            await(session.send(buffer.all()));
        }
        assertThat(received.take()).isEqualTo(bytes);
        assertThat(client.stats().count(Counter.BYTES_SENT)).isCloseTo(hasWindows() ? 0 : bytes.length, within(8192L));
    }

    @Test
    void aMessageLargerThanThePeersPoolStillArrives() throws InterruptedException {
        connect("memory { max-size = 2MiB }\nadmission { max-staging = 1MiB, max-staging-per-principal = 1MiB }");
        byte[] bytes = bytes(1_500_000, 2);
        try (Buffer _ = await(server.lease(1 << 20));
                Buffer buffer = filled(client, bytes)) {
            await(session.send(buffer.all()));
        }
        assertThat(received.take()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void messagesArriveOnceAndInOrderAcrossRebuilds(int lanes) throws InterruptedException {
        connect("session.lanes = " + lanes);
        BlockingQueue<SessionEvent> events = new LinkedBlockingQueue<>();
        client.watch(events::add);
        int sent = 0;
        for (int round = 0; round < 4; round++) {
            List<CompletionStage<?>> sends = new ArrayList<>();
            for (int i = 0; i < 60; i++, sent++) {
                try (Buffer buffer = filled(client, bytes(sizeOf(sent), sent))) {
                    sends.add(session.send(buffer.all()));
                }
                if (i == 30) {
                    (round % 2 == 0 ? session : accepted).breakLane(round % lanes);
                }
            }
            sends.forEach(Node::await);
            SessionEvent event;
            do {
                event = events.poll(100, TimeUnit.SECONDS);
                assertThat(event).isNotNull().isNotInstanceOf(SessionEvent.Closed.class);
            } while (!(event instanceof SessionEvent.Rebuilt));
        }
        assertThat(await(session.close()).reason()).isEqualTo(CloseReason.GRACEFUL);
        assertThat(received).hasSize(sent);
        for (int i = 0; i < sent; i++) {
            assertThat(received.take()).isEqualTo(bytes(sizeOf(i), i));
        }
    }

    private static int sizeOf(int index) {
        return index % 10 == 0 ? 400_000 : 1 + index * 131 % 30_000;
    }

    @Test
    void aGrantIsReadWrittenAndCountedOnAndSurvivesARebuild() throws InterruptedException {
        connect("");
        byte[] bytes = bytes(1_300_000, 3);
        try (Buffer remote = await(server.lease(bytes.length));
                Buffer source = filled(client, bytes);
                Buffer target = await(client.lease(bytes.length))) {
            Grant grant = await(accepted.grant(
                    remote.all(), GrantTerms.READ_WRITE.withAtomic().withExclusive()));
            session.breakLane(0);
            await(session.run(Chain.start().write(source.all(), grant.address()).thenNotify(Payload.EMPTY)));
            assertThat(received.take()).isEmpty();
            await(session.read(grant.address(), target.all()));
            assertThat(contents(target)).isEqualTo(bytes);

            long first = source.getLong(8);
            assertThat(await(session.fetchAndAdd(grant.address().plus(8), 5))).isEqualTo(first);
            assertThat(await(session.compareAndSwap(grant.address().plus(8), first + 5, 7)))
                    .isEqualTo(first + 5);
            assertThat(remote.getLong(8)).isEqualTo(7);
        }
    }

    @Test
    void aBadAccessFailsAloneAndWithoutARebuild() {
        connect("");
        try (Buffer remote = await(server.lease(64));
                Buffer local = await(client.lease(128))) {
            Grant grant = await(accepted.grant(remote.all(), GrantTerms.READ.withAtomic()));
            assertRefused(session.read(grant.address(), local.all()), Outcome.NOT_EXECUTED, Cause.OUT_OF_BOUNDS);
            assertRefused(session.write(local.slice(0, 8), grant.address()), Outcome.NOT_EXECUTED, Cause.ACCESS_DENIED);
            assertRefused(session.fetchAndAdd(grant.address().plus(1), 1), Outcome.NOT_EXECUTED, Cause.OUT_OF_BOUNDS);
            await(grant.revoke());
            await(session.request(ByteString.emptyByteString()));
            assertRefused(session.read(grant.address(), local.slice(0, 8)), Outcome.NOT_EXECUTED, Cause.NO_SUCH_GRANT);
            assertThat(await(session.status()).lanes()).containsExactly(new SessionStatus.Lane(0, true));
        }
    }

    @Test
    void aHandlerThatThrowsFailsOnlyItsRequest() {
        connect("");
        CompletionStage<ByteString> before = session.request(ByteString.fromString("ab"));
        CompletionStage<ByteString> unlucky = session.request(ByteString.fromString("abc"));
        CompletionStage<ByteString> after = session.request(ByteString.fromString("abcd"));
        assertRefused(unlucky, Outcome.UNKNOWN, Cause.REQUEST_FAILED);
        assertThat(await(before).concat(await(after)).utf8String()).isEqualTo("ababcd");
    }

    @Test
    void aPausedHandlerHoldsItsPeerToOneWindow() throws InterruptedException {
        connect("session.window = 64KiB");
        accepted.onLoop(LoopSession::pause);
        await(accepted.status());
        await(session.send(Payload.of(bytes(16_000, 0))));
        for (int i = 0; i < 3; i++) {
            await(session.send(Payload.of(new byte[16_000])));
        }
        assertRefused(
                session.withTimeout(Duration.ofMillis(100)).send(Payload.of(new byte[16_000])),
                Outcome.NOT_EXECUTED,
                Cause.TIMED_OUT);
        assertThat(received).isEmpty();
        accepted.onLoop(LoopSession::resume);
        await(session.close());
        assertThat(received).hasSize(4);
        assertThat(received.take()).isEqualTo(bytes(16_000, 0));
    }

    @Test
    void stoppingAnEngineDrainsItsSessions() {
        connect("");
        CompletionStage<?> last = session.send(Payload.of(new byte[2_000_000]));
        await(client.stop());
        await(last);
        assertThat(await(accepted.whenClosed()).reason()).isEqualTo(CloseReason.GRACEFUL);
        assertThat(received).hasSize(1);
        assertRefused(session.send(Payload.EMPTY), Outcome.NOT_EXECUTED, Cause.SESSION_CLOSED);
    }
}
