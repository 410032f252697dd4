package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Inbound;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.Forwarder;
import io.reverbs.actors.internal.SessionHandle;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.streams.internal.Chunks;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.pekko.stream.AbruptStageTerminationException;
import org.apache.pekko.stream.ActorAttributes;
import org.apache.pekko.stream.Supervision;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.testkit.javadsl.TestSink;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionStreamsTest extends TwoEngines {
    private static final int SIZE = 300_001;

    private final BlockingQueue<Inbound.Request> requests = new LinkedBlockingQueue<>();
    private Ends<Session> ends;
    private SessionStreams streams;
    private RemoteAddress memory;

    @BeforeEach
    void connect() {
        ends = session(session -> new Forwarder((SessionHandle) session, inbound -> {
            if (inbound instanceof Inbound.Request request) {
                requests.add(request);
            }
        }));
        streams = SessionStreams.of(ends.near()).withChunkSize(10_000);
        memory = grant(ends.far(), SIZE);
    }

    @AfterEach
    void disconnect() {
        noBuffersIn(client);
        await(ends.near().close());
    }

    @Test
    void whatIsWrittenIsReadBack() {
        ByteString bytes = bytes(SIZE);
        var pieces = List.of(bytes.take(1), ByteString.emptyByteString(), bytes.slice(1, 9), bytes.drop(9));
        assertThat(await(Source.from(pieces).runWith(streams.write(memory), system)))
                .isEqualTo(SIZE);
        assertThat(await(streams.read(memory, SIZE).runWith(joined(), system))).isEqualTo(bytes);
        assertThat(await(streams.read(memory.plus(5), 3).runWith(joined(), system)))
                .isEqualTo(bytes.slice(5, 8));
        assertThat(await(streams.read(memory, 0).runWith(Sink.seq(), system))).isEmpty();
    }

    @Test
    void buffersGoFromAReadStraightToAWrite() {
        ByteString half = bytes(SIZE / 2);
        await(Source.single(half).runWith(streams.write(memory), system));
        RemoteAddress copy = memory.plus(half.size());
        assertThat(await(streams.readBuffers(memory, half.size()).runWith(streams.writeBuffers(copy), system)))
                .isEqualTo(half.size());
        assertThat(await(streams.read(copy, half.size()).runWith(joined(), system)))
                .isEqualTo(half);
    }

    @Test
    void aBufferLivesUntilItsConsumerEndsAndLongerIfRetained() {
        ByteString bytes = bytes(SIZE);
        await(Source.single(bytes).runWith(streams.write(memory), system));
        BufferSource firstThree = streams.readBuffers(memory, SIZE)
                .through(Flow.of(Buffer.class).take(3).async());

        var grouped = Flow.of(Buffer.class).grouped(5).mapConcat(group -> group).map(Chunks::drain);
        assertThat(await(firstThree.via(grouped).runWith(joined(), system))).isEqualTo(bytes.take(30_000));
        assertThat(await(firstThree.runWith(Sink.seq(), system))).hasSize(3).allMatch(Buffer::isReleased);
        Buffer kept = await(
                firstThree.through(Flow.fromFunction(Buffer::retain).take(1)).runWith(Sink.head(), system));
        assertThat(Chunks.drain(kept)).isEqualTo(bytes.take(10_000));
    }

    @Test
    void aRangePastTheGrantIsRefusedWhateverTheSupervision() {
        assertThatThrownBy(() -> streams.read(memory.plus(1), SIZE)).hasMessageContaining("OUT_OF_BOUNDS");
        var written = Source.single(bytes(SIZE + 1))
                .toMat(streams.write(memory), Keep.right())
                .withAttributes(ActorAttributes.withSupervisionStrategy(Supervision.getResumingDecider()))
                .run(system);
        assertThat(failureOf(written)).hasMessageContaining("OUT_OF_BOUNDS");
    }

    @Test
    void repliesComeInTheOrderOfTheirRequestsWithinTheWindow() throws InterruptedException {
        var replies = Source.range(1, 4)
                .map(TwoEngines::bytes)
                .via(streams.withParallelism(3).requests())
                .runWith(TestSink.create(system), system)
                .request(4);
        List<Inbound.Request> open = List.of(requests.take(), requests.take(), requests.take());
        assertThat(await(ends.near().status()).openOperations()).isEqualTo(3);
        open.reversed().forEach(request -> request.reply(request.bytes()));
        IntStream.rangeClosed(1, 3).forEach(size -> replies.expectNext(bytes(size)));
        requests.take().fail("not the fourth");
        assertThat(replies.expectError()).hasMessageContaining("not the fourth");
    }

    @Test
    void aSessionsEventsEndWithItsCloseEvenWhenThatIsPast() {
        var events = streams.events().runWith(TestSink.create(system), system).request(10);
        ends.near().breakLane(0);
        SessionEvent event;
        do {
            event = events.expectNext();
            assertThat(event.session()).isEqualTo(ends.near().info());
        } while (!(event instanceof SessionEvent.Rebuilt));
        SessionEvent closed = await(ends.near().close());
        events.expectNext(closed).expectComplete();
        assertThat(await(streams.events().runWith(Sink.seq(), system))).containsExactly(closed);
    }

    @Test
    void anEnginesEventsEndWhenItStops() {
        Engine brief = engine("");
        var events = ReverbsStreams.of(brief).events().map(Object::getClass).runWith(Sink.seq(), system);
        var cancelled = ReverbsStreams.of(brief).events().runWith(Sink.head(), system);
        var stopped = ReverbsStreams.of(brief).events().runWith(Sink.ignore(), materializer);
        materializer.shutdown();
        assertThat(failureOf(stopped)).isInstanceOf(AbruptStageTerminationException.class);
        connection(ReverbsStreams.of(brief), server).far().handleWith(Flow.create(), system);
        assertThat(await(cancelled)).isInstanceOf(SessionEvent.Established.class);
        await(brief.sessions().getFirst().abort("enough"));
        await(brief.stop());
        assertThat(await(events)).isEqualTo(List.of(SessionEvent.Established.class, SessionEvent.Closed.class));
    }
}
