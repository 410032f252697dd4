package io.reverbs.engine.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.Payload;
import io.reverbs.engine.internal.ProtocolViolation;
import io.reverbs.engine.internal.Unchanging;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private static final int BODY = 1000;
    private static final long NO_GATE = Long.MAX_VALUE;

    private final Outbox outbox = new Outbox(new Pages(Wire.HEADER_BYTES + BODY), 2 * BODY);

    private static final class Counted implements Unchanging {
        final byte[] bytes;
        long copied;

        Counted(int size) {
            bytes = new byte[size];
            new Random(size).nextBytes(bytes);
        }

        @Override
        public long length() {
            return bytes.length;
        }

        @Override
        public void copyTo(long offset, byte[] target, int targetOffset, int count) {
            copyTo((int) offset, MemorySegment.ofArray(target).asSlice(targetOffset, count));
        }

        @Override
        public void copyTo(int offset, MemorySegment target) {
            copied += target.byteSize();
            target.copyFrom(MemorySegment.ofArray(bytes).asSlice(offset, target.byteSize()));
        }
    }

    /** Appends a frame of so many bytes in all, each byte of its message being {@code mark}. */
    private long append(int frameBytes, int mark) {
        byte[] message = new byte[frameBytes - Wire.FRAME_BYTES];
        Arrays.fill(message, (byte) mark);
        return outbox.append(Wire.MESSAGE, 0, Payload.of(message), message.length);
    }

    private byte[] transmit() {
        return transmit(outbox);
    }

    private static byte[] transmit(Outbox outbox) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment packet = arena.allocate(outbox.nextPacket(NO_GATE));
            outbox.transmit(packet.address(), (int) packet.byteSize());
            return packet.toArray(ValueLayout.JAVA_BYTE);
        }
    }

    @Test
    void smallFramesShareAPacketUpToAGate() {
        append(100, 1);
        long second = append(100, 2);
        append(900, 3);
        assertThat(outbox.nextPacket(second)).isEqualTo(100);
        assertThat(transmit()).hasSize(200);
        assertThat(transmit()).hasSize(900);
        assertThat(outbox.nextPacket(NO_GATE)).isZero();
    }

    @Test
    void nothingPassesTheWindowAndALateAcknowledgementDoesNotShutIt() {
        for (int i = 0; i < 3; i++) {
            append(BODY, i);
        }
        transmit();
        transmit();
        assertThat(outbox.nextPacket(NO_GATE)).isNegative();
        outbox.acknowledge(BODY, 3 * BODY);
        outbox.acknowledge(0, 2 * BODY);
        assertThat(outbox.acknowledged()).isEqualTo(BODY);
        assertThat(outbox.nextPacket(NO_GATE)).isEqualTo(BODY);
    }

    @Test
    void afterARebuildExactlyWhatThePeerLacksGoesAgain() {
        append(100, 1);
        long second = append(100, 2);
        byte[] first = transmit();
        outbox.resumeAt(second);
        assertThat(transmit()).isEqualTo(Arrays.copyOfRange(first, 100, 200));
    }

    @Test
    void aLongMessageThatCannotChangeIsReadOnlyAsItIsSentAndAgainAfterARebuild() {
        Counted message = new Counted(10 * BODY + 7);
        Outbox copying = new Outbox(new Pages(Wire.HEADER_BYTES + BODY), 20 * BODY);
        Outbox keeping = new Outbox(new Pages(Wire.HEADER_BYTES + BODY), 20 * BODY);
        List.of(copying, keeping).forEach(each -> each.append(Wire.MESSAGE, 0, Payload.EMPTY, 0));
        copying.append(Wire.REQUEST, 5, Payload.of(message.bytes), message.bytes.length);
        keeping.append(Wire.REQUEST, 5, message, message.bytes.length);
        assertThat(message.copied).isLessThan(2 * BODY);

        for (long from : new long[] {0, 3 * BODY}) {
            List.of(copying, keeping).forEach(each -> each.resumeAt(from));
            while (copying.unsent() > 0) {
                assertThat(transmit(keeping)).isEqualTo(transmit(copying));
            }
            assertThat(keeping.unsent()).isZero();
        }
    }

    @Test
    void aWithdrawnFrameKeepsItsPlaceAsOneToSkip() {
        outbox.withdraw(append(100, 1));
        assertThat(transmit()).hasSize(100).startsWith(Wire.VOID);
    }

    @Test
    void aPeerCannotClaimWhatWasNotSentOrTakeBackWhatItAcknowledged() {
        append(100, 1);
        transmit();
        outbox.acknowledge(100, 0);
        assertThatThrownBy(() -> outbox.acknowledge(101, 0)).isInstanceOf(ProtocolViolation.class);
        assertThatThrownBy(() -> outbox.resumeAt(101)).isInstanceOf(ProtocolViolation.class);
        assertThatThrownBy(() -> outbox.resumeAt(0)).isInstanceOf(ProtocolViolation.class);
    }
}
