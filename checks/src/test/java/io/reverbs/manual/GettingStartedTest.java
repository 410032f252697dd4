package io.reverbs.manual;

import static java.util.concurrent.CompletableFuture.completedStage;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.EngineStats;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Inbound;
import io.reverbs.actors.LogEntry;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.actors.metrics.EngineMetrics;
import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Counter;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.TestNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.event.Level;

/** The examples of the pages on getting started, the promises and operations. */
@ExtendWith(ReverbsExtension.class)
class GettingStartedTest {
    private static final ByteString PING = ByteString.fromString("ping");

    private final Fabric fabric;
    private final TestNode clientNode;
    private final TestNode serverNode;
    private final Engine client;
    private final Engine server;
    private final EngineAddress peer;

    GettingStartedTest(Fabric fabric) {
        this.fabric = fabric;
        clientNode = fabric.node("client");
        serverNode = fabric.node("server");
        client = clientNode.engine();
        server = serverNode.engine();
        peer = server.address();
        server.bind("echo", Handlers.answering((_, request) -> completedStage(request)));
    }

    @Test
    void aRequestWithItsOwnDeadline() {
        CompletionStage<ByteString> reply = client.connect(peer, "echo")
                .thenCompose(
                        session -> session.withTimeout(Duration.ofSeconds(2)).request(PING));

        assertThat(fabric.await(reply).utf8String()).isEqualTo("ping");
    }

    @Test
    void anActorAnswers() {
        Behavior<Inbound> echo = Behaviors.receiveMessage(inbound -> {
            switch (inbound) {
                case Inbound.Request request -> request.reply(request.bytes());
                case Inbound.Received message -> message.done();
                default -> {}
            }
            return Behaviors.same();
        });
        ActorRef<Inbound> actor = fabric.actorTestKit().spawn(echo);
        server.bind("actor", Handlers.toActor(actor));

        assertThat(fabric.await(connect("actor").request(PING)).utf8String()).isEqualTo("ping");
    }

    @Test
    void aHandlerAnswersOnTheLoop() {
        server.bind("fast", _ -> new SessionHandler() {
            @Override
            public void onRequest(LoopSession session, long requestId, Message request) {
                session.reply(requestId, request);
            }
        });

        assertThat(fabric.await(connect("fast").request(PING)).utf8String()).isEqualTo("ping");
    }

    @Test
    void aClientReadsGrantedMemory() {
        try (Buffer table = fabric.await(server.lease(4096));
                Buffer row = fabric.await(client.lease(64))) {
            table.putLong(128, 42);
            server.bind(
                    "table",
                    Handlers.answering((session, _) -> session.grant(table.all(), GrantTerms.READ)
                            .thenApply(grant ->
                                    ByteString.fromArray(grant.address().toBytes()))));
            Session session = connect("table");

            CompletionStage<Long> value = session.request(ByteString.emptyByteString())
                    .thenApply(reply -> RemoteAddress.fromBytes(reply.toArray()))
                    .thenCompose(start -> session.read(start.plus(128), row.all()))
                    .thenApply(_ -> row.getLong(0));

            assertThat(fabric.await(value)).isEqualTo(42);
        }
    }

    @Test
    void aSessionWithItsOwnRecoveryDeadline() {
        RecoverySettings impatient =
                client.settings().with("recovery.deadline", "5s").recovery();
        ConnectOptions options = ConnectOptions.from(client.settings()).withRecovery(impatient);
        CompletionStage<Session> opening = client.connect(peer, "echo", _ -> SessionHandler.NONE, options);

        Session session = fabric.await(opening);
        serverNode.crash();
        assertThat(fabric.awaitFailure(session.request(PING)).cause()).isEqualTo(Cause.SESSION_CLOSED);
        assertThat(fabric.now()).isBetween(Duration.ofSeconds(5), Duration.ofSeconds(30));
    }

    @Test
    void aSinkAndTheNumbersTellOfARebuild() {
        Engine engine = client;
        List<LogEntry> alerts = new ArrayList<>();
        MeterRegistry registry = new SimpleMeterRegistry();
        Registration sink = engine.logTo(Level.WARN, alerts::add);
        new EngineMetrics(engine).bindTo(registry);

        connect("echo").breakLane(0);
        clientNode.events().expect(SessionEvent.Rebuilt.class);
        sink.close();

        EngineStats stats = engine.stats();
        long rebuilds = stats.count(Counter.REBUILDS);
        assertThat(rebuilds).isOne();
        assertThat(registry.get("reverbs.rebuilds").functionTimer().count()).isOne();
        assertThat(alerts)
                .singleElement()
                .extracting(LogEntry::message)
                .asString()
                .contains("lane 0 broke");
    }

    @Test
    void aFloodOfRefusalsIsSummarisedOnVirtualTime() {
        List<LogEntry> lines = new ArrayList<>();
        server.logTo(Level.WARN, lines::add);
        for (int i = 0; i < 100; i++) {
            fabric.awaitFailure(client.connect(peer, "absent-" + i));
        }
        fabric.run(Duration.ofSeconds(10));

        assertThat(lines)
                .hasSize(11)
                .last()
                .extracting(LogEntry::message)
                .asString()
                .startsWith("90 more");
    }

    private Session connect(String service) {
        return fabric.await(client.connect(peer, service));
    }
}
