package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.Outcome;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A client, a server and a session between them, for tests that read as short stories. */
@ExtendWith(ReverbsExtension.class)
abstract class TwoNodes {
    static final ByteString PING = ByteString.fromString("ping");

    final Service service = new Service();
    final Service clientService = new Service();
    Fabric fabric;
    TestNode client;
    TestNode server;
    Session session;
    Session accepted;

    private final List<Buffer> buffers = new ArrayList<>();

    @BeforeEach
    void takeFabric(Fabric given) {
        fabric = given;
    }

    @AfterEach
    void releaseBuffers() {
        buffers.forEach(Buffer::release);
    }

    void start(String hocon, Habit... habits) {
        client = fabric.node("client", hocon, habits);
        server = fabric.node("server", hocon, habits).onStart(engine -> engine.bind(Service.NAME, service));
    }

    void connect(String hocon, Habit... habits) {
        start(hocon, habits);
        reconnect();
    }

    /** Leaves the new session at rest. */
    void reconnect() {
        session = open(client);
        accepted = service.sessions.getLast();
    }

    Session open(TestNode from) {
        Session opened = fabric.await(from.engine().connect(server.address(), Service.NAME, clientService));
        fabric.run(ofMillis(1));
        return opened;
    }

    /** It is released when the test ends, if not before. */
    Buffer lease(TestNode node, int size, long firstWord) {
        Buffer buffer = fabric.await(node.engine().lease(size));
        buffer.putLong(0, firstWord);
        buffers.add(buffer);
        return buffer;
    }

    /** The server's grant, with its key at the client already. */
    RemoteAddress grant(Buffer buffer, GrantTerms terms) {
        Grant grant = fabric.await(accepted.grant(buffer.all(), terms));
        fabric.run(ofMillis(1));
        return grant.address();
    }

    static ByteString numbered(int number) {
        return ByteString.fromString("message " + number);
    }

    static List<CompletableFuture<Done>> sendNumbered(Session on, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> on.send(numbered(number)).toCompletableFuture())
                .toList();
    }

    static List<ByteString> numbers(int count) {
        return IntStream.range(0, count).mapToObj(TwoNodes::numbered).toList();
    }

    void assertWorks(Session on) {
        assertThat(fabric.await(on.request(PING))).isEqualTo(PING);
    }

    void assertFails(CompletionStage<?> stage, Outcome outcome, Cause cause) {
        OperationException failure = fabric.awaitFailure(stage);
        assertThat(failure.cause()).as(failure.getMessage()).isEqualTo(cause);
        assertThat(failure.outcome()).isEqualTo(outcome);
    }

    SessionEvent.Closed assertCloses(Session which, CloseReason reason) {
        SessionEvent.Closed closed = fabric.await(which.whenClosed());
        assertThat(closed.reason()).as(closed.detail()).isEqualTo(reason);
        return closed;
    }

    SessionEvent.Rebuilt rebuilt() {
        return client.events().expect(SessionEvent.Rebuilt.class);
    }

    SessionEvent.Degraded degraded() {
        return client.events().expect(SessionEvent.Degraded.class);
    }

    /** The virtual time that the action takes. */
    Duration timed(Runnable action) {
        Duration start = fabric.now();
        action.run();
        return fabric.now().minus(start);
    }

    static int buffersOut(TestNode node) {
        return node.engine().stats().buffers();
    }
}
