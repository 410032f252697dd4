package io.reverbs.engine.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePairAddress;
import java.util.Arrays;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class ControlCodecTest {
    private static final EngineAddress FROM = EngineAddress.parse("pekko://a@127.0.0.1:1/b");
    private static final String UNPRINTABLE = "(?s).*[\\p{C}\\p{Zl}\\p{Zp}].*";

    @Provide
    Arbitrary<Control> messages() {
        return Arbitraries.longs().array(long[].class).ofSize(4).flatMap(n -> {
            var terms = new Terms("d", n[2], n[3], "soft", "direct");
            var hello = new Control.Hello(FROM, n[0], n[1], terms, "s", "é", 2, n[0] % 2 == 0);
            var challenge = new Control.Challenge(FROM, n[0], n[1], n[2], new byte[] {1, 2});
            var key = new SessionKey(n[0], n[1]);
            var pair = new QueuePairAddress(new Path(new Gid(n[2], n[3]), 65535, 4096), 7, 0xffffff, 16, n[0]);
            return Arbitraries.of(
                    hello,
                    challenge,
                    new Control.Proof(hello, challenge, new byte[] {3}),
                    new Control.Accept(FROM, n[0], n[1], n[2], new byte[32]),
                    new Control.Refusal(FROM, n[0], CloseReason.DECLINED, "no"),
                    new Control.LaneState(FROM, key, n[2], 1, 2, Control.Stage.UP, pair, n[3], ErrorClass.FATAL),
                    new Control.LaneState(FROM, key, n[2], 0, 0, Control.Stage.STARTED, null, 0, ErrorClass.FLUSHED),
                    new Control.Closed(FROM, key, CloseReason.ABORTED, ""));
        });
    }

    @Property(tries = 200, seed = "1")
    void aMessageComesBackAsItWasAndNeverWithBytesMissingOrAdded(@ForAll("messages") Control message, @ForAll int cut) {
        byte[] bytes = ControlCodec.encode(message);
        assertThat(ControlCodec.decode(bytes)).usingRecursiveComparison().isEqualTo(message);
        for (int length : new int[] {Math.floorMod(cut, bytes.length), bytes.length + 1}) {
            assertThatThrownBy(() -> ControlCodec.decode(Arrays.copyOf(bytes, length)))
                    .isInstanceOf(ProtocolViolation.class);
        }
    }

    @Property(tries = 5000, seed = "1")
    void damagedBytesGiveAMessageOrAViolationAndNoTextThatCouldForgeALogLine(
            @ForAll("messages") Control message,
            @ForAll @Size(min = 1, max = 3) Map<@IntRange(max = 255) Integer, Byte> damage) {
        byte[] bytes = ControlCodec.encode(message);
        damage.forEach((at, value) -> bytes[at % bytes.length] = value);
        assertHarmless(bytes);
    }

    @Property(seed = "1")
    void soDoesAnythingAfterASoundBeginning(@ForAll @IntRange(max = 12) int kind, @ForAll byte[] rest) {
        byte[] start = ControlCodec.encode(new Control.ForeignHello(FROM, 0, ControlCodec.VERSION));
        int body = start.length - Long.BYTES;
        byte[] bytes = Arrays.copyOf(start, body + rest.length);
        bytes[body - 1] = (byte) kind;
        System.arraycopy(rest, 0, bytes, body, rest.length);
        assertHarmless(bytes);
        assertHarmless(rest);
    }

    @Example
    void aHelloOfAnotherVersionIsReadFarEnoughToBeRefused() {
        var hello = new Control.ForeignHello(FROM, 5, ControlCodec.VERSION + 1);
        assertThat(ControlCodec.decode(Arrays.copyOf(ControlCodec.encode(hello), 500)))
                .isEqualTo(hello);
    }

    @Example
    void anOverlongMessageIsNotRead() {
        assertThatThrownBy(() -> ControlCodec.decode(new byte[ControlCodec.MAX_BYTES + 1]))
                .hasMessageContaining("too long");
    }

    private static void assertHarmless(byte[] bytes) {
        String text;
        try {
            text = ControlCodec.decode(bytes).toString();
        } catch (ProtocolViolation refusal) {
            text = refusal.getMessage();
        }
        assertThat(text).doesNotMatch(UNPRINTABLE);
    }
}
