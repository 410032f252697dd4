package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Handlers;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.streams.internal.Chunks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.OverflowStrategy;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.testkit.TestPublisher;
import org.apache.pekko.stream.testkit.TestSubscriber;
import org.apache.pekko.stream.testkit.javadsl.TestSink;
import org.apache.pekko.stream.testkit.javadsl.TestSource;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every source, flow and sink that carries data, ended in every way at the start, just after it and in full flow. */
class EndingsTest extends TwoEngines {
    private static final RuntimeException BOOM = new IllegalStateException("boom");
    private static final ByteString LARGE = bytes(70_000);
    private static final int GRANT_BYTES = 4 << 20;
    private static final int[] POINTS = {0, 1, 12};

    /** Flows are run as sources, with an endless input. */
    enum Emitting {
        OUTGOING_CONNECTION,
        CONNECTION,
        CONNECTION_BUFFERS,
        REQUESTS,
        BUFFER_REQUESTS,
        READ,
        READ_BUFFERS,
        GET
    }

    enum Taking {
        CONNECTION,
        CONNECTION_BUFFERS,
        WRITE,
        WRITE_BUFFERS,
        PUT
    }

    enum Ending {
        /** A source is cancelled, or a sink's stream completes. */
        GENTLY,
        FAILURE,
        ABRUPT_SHUTDOWN,
        SESSION_ABORTED
    }

    private final List<ByteString> committed = Collections.synchronizedList(new ArrayList<>());
    private CompletableFuture<Session> far;

    /** A session that the stream only uses, and must leave open. */
    private Session borrowed;

    @BeforeEach
    void forget() {
        far = new CompletableFuture<>();
        borrowed = null;
        committed.clear();
    }

    static Stream<Arguments> sources() {
        return cases(Emitting.values());
    }

    static Stream<Arguments> sinks() {
        return cases(Taking.values());
    }

    private static Stream<Arguments> cases(Enum<?>[] kinds) {
        return Arrays.stream(kinds)
                .flatMap(kind -> Arrays.stream(Ending.values())
                        .flatMap(ending -> Arrays.stream(POINTS).mapToObj(at -> Arguments.of(kind, ending, at))));
    }

    @ParameterizedTest(name = "{0}, {1} after {2}")
    @MethodSource("sources")
    void aSourceLeavesNothing(Emitting kind, Ending ending, int point) {
        var probe = source(kind).runWith(TestSink.create(system), materializer).ensureSubscription();
        for (int i = 0; i < point; i++) {
            assertThat(probe.requestNext().size()).isPositive();
        }
        switch (ending) {
            case GENTLY -> probe.cancel();
            case FAILURE -> probe.cancel(BOOM);
            case ABRUPT_SHUTDOWN -> {
                materializer.shutdown();
                assertThat(probe.expectError()).hasMessageFindingMatch("terminated abruptly|shutdown");
            }
            case SESSION_ABORTED -> {
                await(await(far).abort("enough"));
                probe.request(Long.MAX_VALUE);
                TestSubscriber.SubscriberEvent event;
                do {
                    event = probe.expectEvent();
                } while (event instanceof TestSubscriber.OnNext);
                assertThat(event)
                        .isInstanceOf(TestSubscriber.OnError.class)
                        .asString()
                        .contains("enough");
            }
        }
        checkAndClose(ending);
    }

    @ParameterizedTest(name = "{0}, {1} after {2}")
    @MethodSource("sinks")
    void aSinkLeavesNothing(Taking kind, Ending ending, int point) {
        var input = TestSource.<ByteString>create(system).preMaterialize(system);
        TestPublisher.Probe<ByteString> probe = input.first();
        CompletionStage<?> result = run(kind, input.second());
        for (int i = 0; i < point; i++) {
            probe.sendNext(LARGE);
        }
        switch (ending) {
            case GENTLY -> {
                probe.sendComplete();
                await(result);
            }
            case FAILURE -> {
                probe.sendError(BOOM);
                assertThat(failureOf(result)).hasStackTraceContaining("boom");
            }
            case ABRUPT_SHUTDOWN -> {
                materializer.shutdown();
                assertThat(failureOf(result)).hasStackTraceContaining("org.apache.pekko.stream.");
            }
            case SESSION_ABORTED -> {
                await(await(far).abort("enough"));
                probe.ensureSubscription();
                probe.unsafeSendNext(LARGE);
                assertThat(failureOf(result)).hasMessageContaining("enough");
            }
        }
        checkAndClose(ending);
        assertThat(committed).hasSize(kind == Taking.PUT && ending == Ending.GENTLY ? 1 : 0);
    }

    private void checkAndClose(Ending ending) {
        noBuffersIn(client);
        eventually(() -> server.stats().stagingBytes() == 0, "a transfer is left");
        if (borrowed != null && ending != Ending.SESSION_ABORTED) {
            assertThat(await(borrowed.close()).reason()).isEqualTo(CloseReason.GRACEFUL);
        }
    }

    private Source<ByteString, ?> source(Emitting kind) {
        return switch (kind) {
            case OUTGOING_CONNECTION -> {
                var bound = ReverbsStreams.of(server)
                        .bind(name())
                        .toMat(Sink.head(), Keep.both())
                        .run(system);
                bound.second().thenAccept(this::flood);
                yield Source.<ByteString>empty()
                        .via(ReverbsStreams.of(client)
                                .outgoingConnection(
                                        server.address(), await(bound.first()).service()));
            }
            case CONNECTION -> flooded().source();
            case CONNECTION_BUFFERS -> flooded().bufferSource().via(dawdling().map(Chunks::drain));
            case REQUESTS -> Source.repeat(LARGE).via(echoing().requests());
            case BUFFER_REQUESTS -> leases(Source.repeat(LARGE)).via(echoing().bufferRequests());
            case READ -> echoing().read(grant(), GRANT_BYTES);
            case READ_BUFFERS ->
                echoing().readBuffers(grant(), GRANT_BYTES).via(dawdling().map(Chunks::drain));
            case GET -> objects().get("endless");
        };
    }

    private CompletionStage<?> run(Taking kind, Source<ByteString, ?> input) {
        return switch (kind) {
            case CONNECTION -> input.runWith(drained().sink(), materializer);
            case CONNECTION_BUFFERS -> leases(input).runWith(drained().bufferSink(), materializer);
            case WRITE -> input.runWith(echoing().write(grant()), materializer);
            case WRITE_BUFFERS -> leases(input).runWith(echoing().writeBuffers(grant()), materializer);
            case PUT -> input.runWith(objects().put("key"), materializer);
        };
    }

    /** Keeps buffers in each kind of place from which Pekko drops them. */
    private static Flow<Buffer, Buffer, NotUsed> dawdling() {
        return Flow.of(Buffer.class)
                .buffer(3, OverflowStrategy.backpressure())
                .async()
                .addAttributes(Attributes.inputBuffer(2, 2))
                .mapAsync(2, CompletableFuture::completedFuture);
    }

    private BufferSource leases(Source<ByteString, ?> like) {
        return ReverbsStreams.of(client)
                .leases(like.map(bytes -> (long) bytes.size()))
                .through(dawdling());
    }

    private void flood(Connection connection) {
        far.complete(connection.session());
        connection.source().run(system);
        ReverbsStreams.of(server)
                .leases(Source.cycle(() -> List.of(70_000L, 100L).iterator()))
                .runWith(connection.bufferSink(), system);
    }

    private Connection flooded() {
        var ends = connection();
        flood(ends.far());
        Source.<ByteString>empty().runWith(ends.near().sink(), system);
        return ends.near();
    }

    private Connection drained() {
        var ends = connection();
        far.complete(ends.far().session());
        Source.<ByteString>empty().runWith(ends.far().sink(), system);
        ends.far().bufferSource().runWith(Sink.foreach(Buffer::release), system);
        ends.near().source().run(system);
        return ends.near();
    }

    private Session borrow(Acceptor acceptor) {
        var ends = session(acceptor);
        far.complete(ends.far());
        borrowed = ends.near();
        return borrowed;
    }

    private SessionStreams echoing() {
        return SessionStreams.of(borrow(Handlers.answering((_, bytes) -> CompletableFuture.completedStage(bytes))));
    }

    private RemoteAddress grant() {
        return grant(await(far), GRANT_BYTES);
    }

    private ObjectStreams objects() {
        return ObjectStreams.of(Transfers.client(borrow(Transfers.server(server, new ObjectStore() {
            @Override
            public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                return CompletableFuture.completedStage(
                        ObjectStreams.objectSource(Source.repeat(LARGE), ObjectSource.UNKNOWN_LENGTH, system));
            }

            @Override
            public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                return CompletableFuture.completedStage(ObjectStreams.objectSink(
                        joined().mapMaterializedValue(all -> all.thenAccept(committed::add)), system));
            }
        }))));
    }
}
