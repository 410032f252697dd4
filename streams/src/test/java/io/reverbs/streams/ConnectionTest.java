package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Payloads;
import io.reverbs.actors.Session;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.OperationException;
import io.reverbs.engine.SessionHandler;
import io.reverbs.streams.internal.Chunks;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.testkit.javadsl.TestSink;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest extends TwoEngines {
    private static final ByteString HELLO = ByteString.fromString("hello");

    private Flow<ByteString, ByteString, CompletionStage<Connection>> outgoingTo(
            Flow<ByteString, ByteString, ?> handler) {
        ServerBinding binding = await(ReverbsStreams.of(server).bindAndHandle(name(), handler, system));
        return ReverbsStreams.of(client).outgoingConnection(binding.localAddress(), binding.service());
    }

    @Test
    void elementsKeepTheirBoundariesAndEachRunHasItsOwnConnection() {
        var echo = outgoingTo(Flow.create());
        List<ByteString> elements =
                IntStream.range(0, 500).mapToObj(i -> bytes(i * i / 3)).toList();
        for (int run = 0; run < 2; run++) {
            var running = Source.from(elements)
                    .viaMat(echo, Keep.right())
                    .toMat(Sink.seq(), Keep.both())
                    .run(system);
            assertThat(await(running.second())).isEqualTo(elements);
            await(await(running.first()).whenDone());
            assertThat(await(await(running.first()).session().whenClosed()).reason())
                    .isEqualTo(CloseReason.GRACEFUL);
        }
    }

    @Test
    void anElementLargerThanAMessageIsCut() {
        ByteString large = bytes(2 * MAX_MESSAGE + 1);
        List<ByteString> pieces =
                await(Source.single(large).via(outgoingTo(Flow.create())).runWith(Sink.seq(), system));
        assertThat(pieces)
                .containsExactly(
                        large.take(MAX_MESSAGE), large.slice(MAX_MESSAGE, 2 * MAX_MESSAGE), large.takeRight(1));
    }

    @Test
    void aHalfClosedConnectionStillReceives() {
        var summing = outgoingTo(Flow.of(ByteString.class).fold(ByteString.emptyByteString(), ByteString::concat));
        assertThat(await(Source.from(List.of(HELLO, HELLO)).via(summing).runWith(Sink.seq(), system)))
                .containsExactly(HELLO.concat(HELLO));
        assertThat(await(Source.<ByteString>empty().via(summing).runWith(Sink.seq(), system)))
                .containsExactly(ByteString.emptyByteString());
    }

    @Test
    void withoutHalfCloseTheEndOfSendingClosesTheConnection() {
        var ends = connection(ReverbsStreams.of(client).withHalfClose(false), server);
        var received = Source.<ByteString>never().via(ends.far().flow()).runWith(Sink.seq(), system);
        assertThat(await(Source.single(HELLO).via(ends.near().flow()).runWith(Sink.seq(), system)))
                .isEmpty();
        assertThat(await(received)).containsExactly(HELLO);
        await(ends.near().whenDone());
        assertThat(failureOf(ends.far().whenDone())).hasMessageContaining("before the stream had ended");
    }

    @Test
    void consumersSlowerThanTheCloseTimeoutLoseNothing() {
        Engine hasty = engine("session.close-timeout = 50ms");
        var ends = connection(ReverbsStreams.of(hasty), server);
        List<ByteString> elements = Collections.nCopies(10, bytes(WINDOW / 4));
        var near = Source.from(elements).via(ends.near().flow()).runWith(joined(), system);
        var far = Source.from(elements).via(ends.far().flow()).runWith(TestSink.create(system), system);
        assertThat(await(near).size()).isEqualTo(10 * WINDOW / 4);
        far.ensureSubscription().expectNoMessage(Duration.ofMillis(200));
        assertThat(hasty.stats().count(Counter.SESSIONS_CLOSED)).isZero();
        far.request(10);
        elements.forEach(far::expectNext);
        far.expectComplete();
        await(ends.near().whenDone());
        await(ends.far().whenDone());
        await(hasty.stop());
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 10_000, 200_000})
    void aConsumerThatStopsStopsItsProducerAndNoOtherSession(int size) {
        var ends = connection();
        AtomicLong produced = new AtomicLong();
        long bound = 4L * (WINDOW + size);
        ByteString element = bytes(size);
        long count = 3 * bound / size;
        var stalled =
                Source.<ByteString>empty().via(ends.far().flow()).runWith(TestSink.<ByteString>create(system), system);
        Source.repeat(element)
                .take(count)
                .map(bytes -> {
                    produced.addAndGet(size);
                    return bytes;
                })
                .via(ends.near().flow())
                .run(system);
        eventually(() -> produced.get() > 2 * WINDOW, "the producer did not start");

        var echoed = Source.repeat(element)
                .take(count)
                .via(outgoingTo(Flow.create()))
                .runWith(joined(), system);
        assertThat(await(echoed).size()).isEqualTo(count * size);
        assertThat(produced.get()).isLessThanOrEqualTo(bound);

        stalled.request(count).expectNextN(count);
        stalled.expectComplete();
    }

    @Test
    void rebuildsAreInvisible() {
        var ends = connection();
        List<ByteString> elements =
                IntStream.range(0, 300).mapToObj(i -> bytes(i * 131)).toList();
        long before = client.stats().count(Counter.REBUILDS);
        ends.far().handleWith(Flow.create(), system);
        var echoed = Source.from(elements)
                .via(ends.near().flow())
                .map(bytes -> {
                    if (bytes.size() % 100 == 50) {
                        (bytes.size() % 200 == 50 ? ends.near() : ends.far())
                                .session()
                                .breakLane(0);
                    }
                    return bytes;
                })
                .runWith(Sink.seq(), system);
        assertThat(await(echoed)).isEqualTo(elements);
        assertThat(client.stats().count(Counter.REBUILDS)).isGreaterThan(before);
    }

    @Test
    void stagesNeverRunOnALoop() {
        var ends = connection();
        CompletableFuture<Thread> loop = new CompletableFuture<>();
        ends.far().session().onLoop(_ -> loop.complete(Thread.currentThread()));
        Source.single(HELLO).via(ends.near().flow()).run(system);
        var thread = Source.<ByteString>empty()
                .via(ends.far().flow())
                .map(_ -> Thread.currentThread())
                .runWith(Sink.last(), system);
        assertThat(await(thread))
                .isNotSameAs(await(loop))
                .extracting(Thread::getName)
                .asString()
                .contains("default-dispatcher");
    }

    @Test
    void cancellingAnEndlessPeerClosesTheConnection() {
        var endless = outgoingTo(Flow.fromSinkAndSource(Sink.ignore(), Source.repeat(HELLO)));
        var running = Source.<ByteString>empty()
                .viaMat(endless, Keep.right())
                .take(3)
                .toMat(Sink.seq(), Keep.both())
                .run(system);
        assertThat(await(running.second())).hasSize(3);
        await(await(running.first()).whenDone());
    }

    @Test
    void aGracefulCloseWithoutTheEndOfTheStreamDeliversAndThenFails() {
        var bound = ReverbsStreams.of(server)
                .bind(name())
                .toMat(Sink.head(), Keep.both())
                .run(system);
        Session plain =
                await(client.connect(server.address(), await(bound.first()).service()));
        var probe =
                Source.<ByteString>never().via(await(bound.second()).flow()).runWith(TestSink.create(system), system);
        await(plain.send(HELLO));
        await(plain.close());
        probe.requestNext(HELLO);
        assertThat(probe.expectError()).hasMessageContaining("closed before the stream had ended");
    }

    @Test
    void aSinkCanFeedAPlainHandler() {
        BlockingQueue<ByteString> received = new LinkedBlockingQueue<>();
        String service = name();
        server.bind(service, _ -> new SessionHandler() {
            @Override
            public void onMessage(LoopSession session, Message message) {
                received.add(Payloads.toByteString(message));
            }
        });
        Connection connection = await(ReverbsStreams.of(client).connect(server.address(), service));
        connection.source().runWith(Sink.cancelled(), system);
        await(Source.single(HELLO).runWith(connection.sink(), system));
        assertThat(received).containsExactly(HELLO);
    }

    @Test
    void aSideRunsOnlyOnce() {
        var ends = connection();
        ends.far().handleWith(Flow.create(), system);
        var first = ends.near().source().runWith(Sink.seq(), system);
        assertThat(failureOf(ends.near().source().run(system))).hasMessageContaining("only once");
        await(Source.single(HELLO).runWith(ends.near().sink(), system));
        assertThat(await(first)).containsExactly(HELLO);
    }

    @Test
    void aConnectionThatCannotBeMadeFailsTheFlowAndItsValue() {
        var running = Source.single(HELLO)
                .viaMat(ReverbsStreams.of(client).outgoingConnection(server.address(), "nobody"), Keep.right())
                .toMat(Sink.ignore(), Keep.both())
                .run(system);
        assertThat(List.of(failureOf(running.first()), failureOf(running.second())))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(OperationException.class)
                        .hasMessageContaining("NO_SUCH_SERVICE"));
    }

    @Test
    void aFlowThatFailsWhileConnectingLeavesNoSession() {
        var running = Source.<ByteString>failed(new IllegalStateException("early"))
                .viaMat(outgoingTo(Flow.create()), Keep.right())
                .toMat(Sink.ignore(), Keep.both())
                .run(system);
        assertThat(failureOf(running.second())).hasMessage("early");
        assertThat(failureOf(await(running.first()).whenDone())).hasMessage("early");
    }

    @Test
    void largeBuffersCrossWithoutBeingSentAndAreCutToMessages() {
        var ends = connection();
        List<ByteString> elements = List.of(bytes(7), bytes(100_000), bytes(MAX_MESSAGE + 70_000));
        long before = client.stats().count(Counter.BYTES_SENT);
        ends.far().bufferSource().runWith(ends.far().bufferSink(), system);
        var echoed =
                ends.near().bufferSource().via(Flow.fromFunction(Chunks::drain)).runWith(Sink.seq(), system);
        await(Source.from(elements)
                .mapAsync(1, bytes -> client.lease(bytes.size()).thenApply(buffer -> Chunks.fill(buffer, bytes)))
                .runWith(ends.near().bufferSink(), system));
        ByteString last = elements.getLast();
        assertThat(await(echoed))
                .containsExactly(bytes(7), bytes(100_000), last.take(MAX_MESSAGE), last.drop(MAX_MESSAGE));
        assertThat(client.stats().count(Counter.BYTES_SENT) - before).isLessThan(10_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {1000, 100_000})
    void aConsumerOfBuffersThatStopsStopsItsProducer(long size) {
        var ends = connection();
        AtomicLong produced = new AtomicLong();
        Source.<ByteString>empty().runWith(ends.far().sink(), system);
        ends.near().source().run(system);
        var stalled = ends.far()
                .bufferSource()
                .via(Flow.fromFunction(Chunks::drain))
                .runWith(TestSink.create(system), system);
        ReverbsStreams.of(client)
                .leases(Source.repeat(size))
                .through(Flow.fromFunction(buffer -> {
                    produced.addAndGet(size);
                    return buffer;
                }))
                .runWith(ends.near().bufferSink(), system);
        eventually(() -> produced.get() > 2 * WINDOW, "the producer did not start");
        stalled.ensureSubscription().expectNoMessage(Duration.ofMillis(100));
        assertThat(produced.get()).isLessThanOrEqualTo(5 * (WINDOW + size));
        stalled.cancel();
        ends.near().session().abort("enough");
    }
}
