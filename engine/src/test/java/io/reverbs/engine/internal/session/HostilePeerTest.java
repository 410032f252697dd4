package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.session.ScriptedPeer.bytes;
import static io.reverbs.engine.internal.session.ScriptedPeer.frame;
import static net.jqwik.api.Arbitraries.frequencyOf;
import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Arbitraries.longs;
import static net.jqwik.api.Combinators.combine;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.Payload;
import io.reverbs.engine.internal.control.Control;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Packets and control messages that are nearly right, since those get furthest. */
class HostilePeerTest {
    private static final byte[] GREETING = {1, 2, 3};

    /** One thing that the peer does, with a name to show when a property fails. */
    record Move(String name, Consumer<ScriptedPeer> action) {
        @Override
        public String toString() {
            return name;
        }
    }

    @Property(tries = 2000, seed = "1", edgeCases = EdgeCasesMode.NONE)
    @StatisticsReport(onFailureOnly = true)
    void whateverAPeerSendsCostsAtMostItsOwnSessionWithATypedReason(@ForAll("moves") List<Move> moves) {
        try (ScriptedLoop loop = new ScriptedLoop()) {
            ScriptedPeer hostile = new ScriptedPeer(loop, 1);
            ScriptedPeer bystander = new ScriptedPeer(loop, 2);
            hostile.machine.api().tell(Payload.of(GREETING));

            for (Move move : moves) {
                move.action.accept(hostile);
                bystander.packet(Wire.DATA, frame(Wire.MESSAGE, GREETING));
            }

            Statistics.collect(hostile.closed != null);
            assertThat(hostile.troubles).isEmpty();
            if (hostile.closed != null) {
                assertThat(hostile.closed.reason()).isIn(CloseReason.PROTOCOL_VIOLATION, CloseReason.GRACEFUL);
            }
            assertThat(bystander.closed).isNull();
            assertThat(bystander.machine.generation(0)).isZero();
            assertThat(bystander.messages).hasSameSizeAs(moves).allMatch(bytes -> Arrays.equals(bytes, GREETING));

            hostile.machine.end(CloseReason.ABORTED, "the test is over");
            loop.settle();
            assertThat(hostile.released).isTrue();
            assertThat(loop.pool.usage().leases()).isZero();
        }
        Statistics.coverage(closed -> {
            closed.check(true).percentage(share -> share > 10);
            closed.check(false).percentage(share -> share > 10);
        });
    }

    @Provide
    Arbitrary<List<Move>> moves() {
        Arbitrary<byte[]> frames = frames();
        return frequencyOf(
                        Tuple.of(8, frames.map(body -> packet(Wire.DATA, body))),
                        Tuple.of(2, pulls().map(body -> packet(Wire.DATA, body))),
                        Tuple.of(3, notes().map(body -> packet(Wire.NOTES, body))),
                        Tuple.of(
                                2,
                                combine(frames, integers().between(0, 63), numbers())
                                        .as(HostilePeerTest::damaged)),
                        Tuple.of(1, combine(integers().between(0, 2), words()).as(HostilePeerTest::packet)),
                        Tuple.of(1, words().map(all -> new Move("raw " + Arrays.toString(all), peer -> peer.raw(all)))),
                        Tuple.of(1, laneStates()),
                        Tuple.of(
                                1,
                                Arbitraries.of(
                                        new Move("the handler pauses", peer -> peer.machine.inbox.setPaused(true)))))
                .list()
                .ofMinSize(1)
                .ofMaxSize(10);
    }

    /** Mostly small, so that lengths, positions and grants often agree with each other. */
    private static Arbitrary<Long> numbers() {
        return frequencyOf(Tuple.of(4, Arbitraries.of(0L, 1L, 2L, 7L, 8L, 16L, 65_536L)), Tuple.of(1, longs()));
    }

    private static Arbitrary<byte[]> words() {
        return combine(numbers().list().ofMaxSize(5), Arbitraries.of(0, 0, 0, 1, 4))
                .as((words, missing) -> {
                    ByteBuffer bytes = bytes(words.size() * Long.BYTES);
                    words.forEach(bytes::putLong);
                    byte[] cut = new byte[Math.max(0, bytes.capacity() - missing)];
                    bytes.get(0, cut);
                    return cut;
                });
    }

    private static Arbitrary<byte[]> frames() {
        return combine(
                        integers().between(0, Wire.DRAINED + 1),
                        Arbitraries.of(0, 0, 0, Wire.PROMPT, Wire.PULL, 0xc0),
                        words())
                .as((type, flags, body) -> frame(type | flags, body));
    }

    private static Arbitrary<byte[]> pulls() {
        return numbers()
                .map(length ->
                        frame(Wire.PULL, bytes(16).putLong(1).putLong(length).array()));
    }

    private static Arbitrary<byte[]> notes() {
        return combine(
                        integers().between(0, Wire.REVOKED),
                        Arbitraries.of(0, 0xff),
                        Arbitraries.of(1L, 2L),
                        numbers(),
                        numbers())
                .as((kind, access, grant, address, length) -> bytes(Wire.NOTE_BYTES)
                        .putLong(kind | access << Wire.NOTE_ACCESS_SHIFT)
                        .putLong(grant)
                        .putLong(address)
                        .putLong(length)
                        .array());
    }

    private static Arbitrary<Move> laneStates() {
        return combine(
                        Arbitraries.of(0, 0, 0, 255),
                        numbers(),
                        Arbitraries.of(Control.Stage.class),
                        numbers(),
                        Arbitraries.of(ErrorClass.class))
                .as((lane, generation, stage, received, cause) -> new Control.LaneState(
                        ScriptedLoop.ADDRESS,
                        ScriptedPeer.KEY,
                        1,
                        lane,
                        generation.intValue(),
                        stage,
                        ScriptedPeer.OFFER,
                        received,
                        cause))
                .map(state -> new Move(state.toString(), peer -> peer.say(state)));
    }

    private static Move packet(int kind, byte[] body) {
        return new Move("kind " + kind + " " + Arrays.toString(body), peer -> peer.packet(kind, body));
    }

    private static Move damaged(byte[] body, int at, long value) {
        return new Move(Arrays.toString(body) + " with byte " + at + " = " + (byte) value, peer -> {
            byte[] packet = peer.inSequence(Wire.DATA, body);
            packet[at % packet.length] = (byte) value;
            peer.raw(packet);
        });
    }
}
