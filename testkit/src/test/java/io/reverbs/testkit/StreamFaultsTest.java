package io.reverbs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.streams.Connection;
import io.reverbs.streams.ReverbsStreams;
import io.reverbs.streams.SessionStreams;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.Status;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.KillSwitches;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(ReverbsExtension.class)
class StreamFaultsTest {
    private static final int CHUNK = 16 * 1024;
    private static final int SIZE = 16 * CHUNK;

    private final Fabric fabric;
    private final ActorSystem system;
    private final TestNode client;
    private final TestNode server;

    StreamFaultsTest(Fabric fabric) {
        this.fabric = fabric;
        this.system = fabric.actorTestKit().system().classicSystem();
        this.client = fabric.node("client");
        this.server = fabric.node("server");
    }

    private static byte[] random(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private record Granted(SessionStreams streams, RemoteAddress address) {}

    private Granted grant(byte[] content) {
        server.engine().bind("memory", _ -> SessionHandler.NONE);
        Session session = fabric.await(client.engine().connect(server.address(), "memory"));
        server.events().expect(SessionEvent.Established.class);
        try (Buffer buffer = fabric.await(server.engine().lease(content.length))) {
            buffer.put(0, content, 0, content.length);
            Grant grant = fabric.await(
                    server.engine().sessions().getFirst().grant(buffer.all(), GrantTerms.READ_WRITE.withExclusive()));
            return new Granted(SessionStreams.of(session).withChunkSize(CHUNK), grant.address());
        }
    }

    @Test
    void aReadThatLandsAfterItsStreamWasCancelledTouchesNoFreeBuffer() {
        Granted granted = grant(random(SIZE));
        fabric.await(granted.streams.read(granted.address, SIZE).run(system));
        long accesses = client.engine().stats().count(Counter.REMOTE_ACCESSES);
        fabric.network().delay(server, client, Duration.ofMillis(100), Traffic.DATA);
        var running = granted.streams
                .read(granted.address, SIZE)
                .viaMat(KillSwitches.single(), Keep.right())
                .toMat(Sink.seq(), Keep.both())
                .run(system);
        fabric.run(Duration.ofMillis(10));
        assertThat(client.engine().stats().count(Counter.REMOTE_ACCESSES)).isGreaterThan(accesses);

        running.first().shutdown();
        assertThat(fabric.await(running.second())).isEmpty();
        fabric.run(Duration.ofMillis(10));
        int pinned = client.engine().stats().buffers();
        assertThat(pinned).as("buffers that the reads still hold").isPositive();

        byte[] pattern = new byte[CHUNK];
        Arrays.fill(pattern, (byte) 0x5a);
        List<Buffer> free = Stream.generate(() -> client.engine().tryLease(CHUNK))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
        free.forEach(buffer -> buffer.put(0, pattern, 0, CHUNK));
        fabric.runUntil("the reads to land", () -> client.engine().stats().buffers() == free.size());

        assertThat(free).isNotEmpty().allSatisfy(buffer -> {
            byte[] found = new byte[CHUNK];
            buffer.get(0, found, 0, CHUNK);
            assertThat(found).isEqualTo(pattern);
        });
        free.forEach(Buffer::release);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 20})
    void aRebuildIsInvisibleToAConnection(int nth) {
        List<ByteString> elements = IntStream.range(0, 60)
                .mapToObj(i -> ByteString.fromArray(random(i * i * 20)))
                .toList();
        fabric.await(ReverbsStreams.of(server.engine()).bindAndHandle("echo", Flow.create(), system));
        Connection connection = fabric.await(ReverbsStreams.of(client.engine()).connect(server.address(), "echo"));
        client.device().failRequest(nth, Status.RETRY_EXCEEDED, TestDevice.Moment.AFTER_EFFECT, Opcode.SEND);
        server.device().failRequest(nth + 30, Status.RETRY_EXCEEDED, TestDevice.Moment.BEFORE_EFFECT, Opcode.SEND);

        assertThat(fabric.await(Source.from(elements).via(connection.flow()).runWith(Sink.seq(), system)))
                .isEqualTo(elements);
        fabric.await(connection.whenDone());
        assertThat(client.events().all(SessionEvent.Rebuilt.class)).isNotEmpty();
    }

    @Test
    void aConnectionIsOpenedWithTheGivenOptions() {
        fabric.await(ReverbsStreams.of(server.engine()).bindAndHandle("echo", Flow.create(), system));
        ConnectOptions options = ConnectOptions.from(client.engine().settings())
                .withPrincipal("guest")
                .withLanes(3);
        ReverbsStreams streams =
                ReverbsStreams.of(client.engine()).withConnectOptions(options).withHalfClose(true);

        Session session =
                fabric.await(streams.connect(server.address(), "echo")).session();

        assertThat(session.info().principal()).isEqualTo("guest");
        assertThat(session.info().lanes()).isEqualTo(3);
        session.abort("seen");
    }

    @Test
    void aRebuildIsInvisibleToReadsAndWrites() {
        Granted granted = grant(new byte[SIZE]);
        ByteString content = ByteString.fromArray(random(SIZE));

        client.device().failRequest(6, Status.RETRY_EXCEEDED, TestDevice.Moment.AFTER_EFFECT, Opcode.WRITE);
        assertThat(fabric.await(Source.single(content).runWith(granted.streams.write(granted.address), system)))
                .isEqualTo(SIZE);
        client.events().expect(SessionEvent.Rebuilt.class);

        client.device().failRequest(6, Status.RETRY_EXCEEDED, TestDevice.Moment.BEFORE_EFFECT, Opcode.READ);
        assertThat(fabric.await(granted.streams.read(granted.address, SIZE).runReduce(ByteString::concat, system)))
                .isEqualTo(content);
        client.events().expect(SessionEvent.Rebuilt.class);
    }

    @Test
    void aConsumerMayStallForFarLongerThanAnyTimeout() {
        List<ByteString> elements = Collections.nCopies(30, ByteString.fromArray(random(100_000)));
        CompletableFuture<Done> awake = new CompletableFuture<>();
        var bound = ReverbsStreams.of(server.engine()).bind("slow").runWith(Sink.head(), system);
        Connection near = fabric.await(ReverbsStreams.of(client.engine()).connect(server.address(), "slow"));
        var received = Source.<ByteString>empty()
                .via(fabric.await(bound).flow())
                .mapAsync(1, bytes -> awake.thenApply(_ -> bytes))
                .runWith(Sink.seq(), system);
        near.source().run(system);
        var delivered = Source.from(elements).runWith(near.sink(), system);

        fabric.run(Duration.ofMinutes(5));
        assertThat(delivered).isNotDone();
        awake.complete(Done.done());

        assertThat(fabric.await(received)).isEqualTo(elements);
        fabric.await(delivered);
        assertThat(fabric.await(near.session().whenClosed()).reason()).isEqualTo(CloseReason.GRACEFUL);
    }

    @Test
    void aStalledConsumerStopsItsProducerWhileAnotherSessionOnTheLoopKeepsItsThroughput() {
        ByteString element = ByteString.fromArray(random(CHUNK));
        fabric.await(ReverbsStreams.of(server.engine()).bindAndHandle("echo", Flow.create(), system));
        long alone = echoesInAWhile(element);

        var neverReads = Flow.<ByteString, ByteString>fromSinkAndSource(Sink.never(), Source.never());
        fabric.await(ReverbsStreams.of(server.engine()).bindAndHandle("stalled", neverReads, system));
        Connection stalled = fabric.await(ReverbsStreams.of(client.engine()).connect(server.address(), "stalled"));
        long window = client.engine().settings().session().window();
        AtomicLong produced = new AtomicLong();
        Source.repeat(element)
                .take(8 * window / CHUNK)
                .map(bytes -> {
                    produced.addAndGet(CHUNK);
                    return bytes;
                })
                .via(stalled.flow())
                .run(system);
        fabric.run(Duration.ofSeconds(1));
        long beside = echoesInAWhile(element);

        assertThat(produced.get()).isBetween(window, 4 * (window + CHUNK));
        assertThat(alone * CHUNK).as("more than the queues hold").isGreaterThan(8 * window);
        assertThat(beside).isGreaterThanOrEqualTo(alone * 4 / 5);
        stalled.session().abort("enough");
    }

    /** Each node has one loop, so all of its sessions share it. */
    private long echoesInAWhile(ByteString element) {
        Connection connection = fabric.await(ReverbsStreams.of(client.engine()).connect(server.address(), "echo"));
        AtomicLong echoes = new AtomicLong();
        Source.repeat(element).via(connection.flow()).runForeach(_ -> echoes.incrementAndGet(), system);
        fabric.run(Duration.ofMillis(20));
        connection.session().abort("counted");
        fabric.await(connection.session().whenClosed());
        return echoes.get();
    }
}
