package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionEvent;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** For tests of a client and a server in one actor system, neither of which may leave a buffer behind. */
abstract class TwoEngines extends OnProvider {
    static final Acceptor ECHO = Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes));

    Node node;
    Engine client;
    Engine server;
    Session session;
    /** The server's end of {@link #session}. */
    Session accepted;

    @Override
    protected String provider() {
        return "provider = soft";
    }

    @BeforeAll
    void startNode() {
        node = newNode();
    }

    @AfterEach
    void stopEngines() {
        node.stopEngines();
        if (client != null) {
            assertThat(client.stats().buffers() + server.stats().buffers()).isZero();
        }
    }

    Engine engine(String hocon) {
        return node.engine(provider() + "\nsession.connect-timeout = 100s\n" + hocon);
    }

    void connect(String hocon, Acceptor service) {
        client = engine(hocon);
        server = engine(hocon);
        BlockingQueue<Session> opened = new LinkedBlockingQueue<>();
        server.bind("service", other -> {
            opened.add(other);
            return service.handlerFor(other);
        });
        session = await(client.connect(server.address(), "service"));
        accepted = next(opened);
    }

    void rebuild(int lane) {
        CompletableFuture<SessionEvent> rebuilt = eventOf(client, SessionEvent.Rebuilt.class);
        session.breakLane(lane);
        await(rebuilt);
    }

    /** The engine's next event of that kind. */
    static CompletableFuture<SessionEvent> eventOf(Engine engine, Class<? extends SessionEvent> kind) {
        CompletableFuture<SessionEvent> seen = new CompletableFuture<>();
        engine.watch(event -> {
            if (kind.isInstance(event)) {
                seen.complete(event);
            }
        });
        return seen;
    }

    static <T> T next(BlockingQueue<T> queue) {
        try {
            T next = queue.poll(100, TimeUnit.SECONDS);
            assertThat(next).as("the next in the queue").isNotNull();
            return next;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static OperationException failureOf(CompletionStage<?> stage) {
        OperationException failure = catchThrowableOfType(OperationException.class, () -> await(stage));
        assertThat(failure).as("the failure").isNotNull();
        return failure;
    }

    static Buffer filled(Engine engine, long size, int value) {
        Buffer buffer = await(engine.lease(size));
        buffer.segment().fill((byte) value);
        return buffer;
    }

    static void assertFilled(Buffer buffer, int value) {
        assertThat(buffer.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(value);
    }
}
