package io.reverbs.engine.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.internal.loop.FakeReceiveQueue.Posted;
import io.reverbs.engine.internal.memory.FakeDomain;
import io.reverbs.verbs.PostException;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class ReceivesTest {
    private final FakeReceiveQueue queue = new FakeReceiveQueue();
    private final Receives receives =
            new Receives(queue, new FakeDomain().register(Arena.ofAuto().allocate(4 * 64), 0), 4, 64);

    private void assertAllArePostedOnce() {
        receives.post();
        assertThat(queue.posted).extracting(Posted::address).hasSize(4).doesNotHaveDuplicates();
    }

    @Test
    void aPacketGoesBackOnceHoweverOftenItsCompletionComes() {
        receives.post();
        Posted first = queue.posted.remove();
        assertThat(receives.complete(first.id())).isEqualTo(first.address());
        assertThat(receives.complete(first.id())).isZero();
        assertAllArePostedOnce();
        assertThat(receives.complete(first.id())).isZero();
    }

    @Test
    void aPacketThatAQueuePairTookAlongIsReclaimedOnceALaterOneHasCompleted() {
        receives.post();
        Posted lost = queue.posted.remove();
        assertThat(receives.reclaimBefore(receives.newestCompleted())).isZero();
        receives.complete(queue.posted.remove().id());

        assertThat(receives.reclaimBefore(receives.newestCompleted())).isOne();
        assertThat(receives.complete(lost.id())).isZero();
        assertAllArePostedOnce();
    }

    @Test
    void whatTheDeviceRefusesIsPostedNextTime() {
        queue.room = 1;
        assertThatThrownBy(receives::post).isInstanceOf(PostException.class);
        queue.room = 4;
        assertAllArePostedOnce();
    }
}
