package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.session.ScriptedPeer.frame;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Payload;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What goes wrong in one session goes no further than it must. */
class ContainmentTest {
    private final ScriptedLoop loop = new ScriptedLoop();
    private final ScriptedPeer peer = new ScriptedPeer(loop, 1);

    @AfterEach
    void closeLoop() {
        loop.close();
    }

    /** Or a peer that never acknowledges would have this end keep all that it ever sent. */
    @Test
    void aPeerCannotOpenItsWindowFurtherThanItHasAcknowledged() {
        byte[] packet = peer.inSequence(Wire.DATA, new byte[0]);
        long window = ScriptedLoop.SETTINGS.session().window();
        ByteBuffer header = ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN);

        peer.raw(header.putLong(Wire.LIMIT, window).array());
        assertThat(peer.closed).isNull();
        peer.raw(header.putLong(Wire.LIMIT, window + 1).array());

        assertThat(peer.closed.reason()).isEqualTo(CloseReason.PROTOCOL_VIOLATION);
    }

    @Test
    void aPostThatMeetsAClosedResourceCostsTheLaneAndNotTheSession() {
        peer.onPost = () -> {
            throw new IllegalStateException("The region is closed");
        };

        peer.machine.api().tell(Payload.EMPTY);
        loop.settle();

        assertThat(peer.closed).isNull();
        assertThat(peer.machine.generation(0)).isOne();
    }

    @Test
    void anErrorInATurnCostsOnlyItsSession() {
        ScriptedPeer bystander = new ScriptedPeer(loop, 2);
        peer.onPost = () -> {
            peer.onPost = () -> {};
            throw new StackOverflowError();
        };

        peer.machine.api().tell(Payload.EMPTY);
        bystander.packet(Wire.DATA, frame(Wire.MESSAGE, new byte[1]));

        assertThat(peer.closed.reason()).isEqualTo(CloseReason.INTERNAL_ERROR);
        assertThat(bystander.closed).isNull();
        assertThat(bystander.messages).hasSize(1);
    }
}
