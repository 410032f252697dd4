package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Reverbs;
import io.reverbs.actors.Session;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.RemoteAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Two engines on the soft provider's TCP wire. Each test must leave them with no session and no buffer. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoEngines {
    static final int WINDOW = 64 * 1024;
    static final int MAX_MESSAGE = 256 * 1024;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    ActorSystem system;
    Engine client;
    Engine server;

    /** Shutting it down is how a test stops its streams abruptly. */
    Materializer materializer;

    private TestKit gauges;
    private int names;

    @BeforeAll
    void startSystem() {
        system = ActorSystem.create("streams", ConfigFactory.load(ConfigFactory.parseString("""
                pekko.loglevel = OFF
                pekko.test.single-expect-default = 30s
                """)));
        gauges = new TestKit(system);
    }

    @AfterAll
    void stopSystem() {
        system.terminate();
        await(system.getWhenTerminated());
    }

    @BeforeEach
    void startEngines() {
        client = engine("");
        server = engine("");
        materializer = Materializer.createMaterializer(system);
    }

    @AfterEach
    void nothingIsLeft() {
        try {
            for (Engine engine : List.of(client, server)) {
                eventually(() -> engine.stats().sessions() == 0, "sessions are left");
                noBuffersIn(engine);
            }
        } finally {
            materializer.shutdown();
            Stream.of(client.stop(), server.stop()).forEach(TwoEngines::await);
        }
    }

    Engine engine(String hocon) {
        return Reverbs.get(system)
                .start(ReverbsSettings.defaults()
                        .withName(name())
                        .withOverrides("provider = soft, soft.shared-memory = off, transfer.chunk-size = 64KiB")
                        .withOverrides("session { window = " + WINDOW + ", max-message-size = " + MAX_MESSAGE + " }")
                        .withOverrides(hocon));
    }

    String name() {
        return "name-" + names++;
    }

    record Ends<T>(T near, T far) {}

    Ends<Connection> connection() {
        return connection(ReverbsStreams.of(client), server);
    }

    Ends<Connection> connection(ReverbsStreams from, Engine to) {
        var bound = ReverbsStreams.of(to)
                .bind(name())
                .toMat(Sink.head(), Keep.both())
                .run(system);
        Connection near = await(from.connect(to.address(), await(bound.first()).service()));
        return new Ends<>(near, await(bound.second()));
    }

    Ends<Session> session(Acceptor acceptor) {
        CompletableFuture<Session> far = new CompletableFuture<>();
        String service = name();
        try (Registration _ = server.bind(service, accepted -> {
            far.complete(accepted);
            return acceptor.handlerFor(accepted);
        })) {
            return new Ends<>(await(client.connect(server.address(), service)), await(far));
        }
    }

    /** The grant holds its memory until its session ends. */
    static RemoteAddress grant(Session granting, int size) {
        try (Buffer memory = await(granting.engine().lease(size))) {
            return await(granting.grant(memory.all(), GrantTerms.READ_WRITE)).address();
        }
    }

    static ByteString bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return ByteString.fromArrayUnsafe(bytes);
    }

    static Sink<ByteString, CompletionStage<ByteString>> joined() {
        return Sink.fold(ByteString.emptyByteString(), ByteString::concat);
    }

    static <T> T await(CompletionStage<T> stage) {
        assertThat(stage).succeedsWithin(PATIENCE);
        return stage.toCompletableFuture().join();
    }

    static Throwable failureOf(CompletionStage<?> stage) {
        Throwable failure = await(stage.handle((_, cause) -> cause));
        assertThat(failure).as("the stage's failure").isNotNull();
        return failure instanceof CompletionException ? failure.getCause() : failure;
    }

    void noBuffersIn(Engine engine) {
        eventually(() -> engine.stats().buffers() == 0, "buffers are left");
    }

    /** For gauges, which have no event. */
    void eventually(BooleanSupplier condition, String otherwise) {
        gauges.awaitCond(PATIENCE, Duration.ofMillis(1), otherwise, condition::getAsBoolean);
    }
}
