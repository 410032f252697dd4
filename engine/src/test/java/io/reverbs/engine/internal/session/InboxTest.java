package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.session.ScriptedPeer.bytes;
import static io.reverbs.engine.internal.session.ScriptedPeer.frame;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.CloseReason;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InboxTest {
    @AutoClose
    private final ScriptedLoop loop = new ScriptedLoop();

    private final ScriptedPeer peer = new ScriptedPeer(loop, 1);

    private void send(int type, byte[] body) {
        peer.packet(Wire.DATA, frame(type, body));
    }

    private void part(int total, int value) {
        send(Wire.PART, bytes(5).putInt(total).put((byte) value).array());
    }

    private void assertViolation(String what) {
        assertThat(peer.closed.reason()).isEqualTo(CloseReason.PROTOCOL_VIOLATION);
        assertThat(peer.closed.detail()).contains(what);
    }

    @Test
    void partsMakeOneMessageUnlessTheyAreWithdrawn() {
        part(9, 9);
        send(Wire.VOID, new byte[0]);
        part(3, 1);
        part(3, 2);
        send(Wire.MESSAGE, new byte[] {3});
        assertThat(peer.messages).containsExactly(new byte[] {1, 2, 3});
    }

    @Test
    void aMessageThatFallsShortOfItsLengthIsNotPresented() {
        part(3, 1);
        send(Wire.MESSAGE, new byte[] {2});
        assertViolation("shorter");
        assertThat(peer.messages).isEmpty();
    }

    @Test
    void aLengthPastTheLimitIsRefusedAtItsFirstPart() {
        part(ScriptedLoop.MAX_MESSAGE + 1, 1);
        assertViolation("max-message-size");
    }

    @Test
    void aRepeatedPacketBreaksTheLaneAndIsNotPresentedAgain() {
        byte[] packet = peer.inSequence(Wire.DATA, frame(Wire.MESSAGE, new byte[] {1}));
        peer.raw(packet);
        peer.raw(packet);
        assertThat(peer.messages).hasSize(1);
        assertThat(peer.machine.generation(0)).isOne();
    }

    @Test
    void aPeerThatIgnoresTheWindowIsClosedAndWhatItSentWithinItIsKept() {
        peer.machine.api().pause();
        int fitting = ScriptedLoop.WINDOW / 1024;
        for (int i = 0; i < fitting; i++) {
            send(Wire.MESSAGE, new byte[1024 - Wire.FRAME_BYTES]);
        }
        assertThat(peer.closed).isNull();
        assertThat(peer.messages).isEmpty();

        send(Wire.MESSAGE, new byte[0]);
        assertViolation("window");
        assertThat(peer.messages).hasSize(fitting);
    }
}
