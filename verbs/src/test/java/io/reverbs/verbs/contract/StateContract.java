package io.reverbs.verbs.contract;

import static io.reverbs.verbs.SendBatch.SIGNALLED;
import static io.reverbs.verbs.VerbsException.EINVAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePair.State;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The states of a queue pair, and what happens to posted work on the way between them. */
abstract class StateContract extends TwoEnds {
    StateContract(Supplier<Provider> providers) {
        super(providers);
    }

    @Test
    void walksFromResetToReadyToSendAndBack() {
        qa = a.newQueuePair();
        int number = qa.number();
        assertThat(qa.query().state()).isEqualTo(State.RESET);
        QueuePairAddress address = qa.toInit(5);
        assertThat(address.number()).isEqualTo(number);
        assertThat(address.psn()).isEqualTo(5);
        assertThat(address.path()).isEqualTo(a.device.path());
        assertThat(qa.query().state()).isEqualTo(State.INIT);
        qa.toReadyToReceive(b.newQueuePair().toInit(6));
        assertThat(qa.query().state()).isEqualTo(State.READY_TO_RECEIVE);
        qa.toReadyToSend();
        assertThat(qa.query().state()).isEqualTo(State.READY_TO_SEND);
        qa.toError();
        qa.toError();
        assertThat(qa.query().state()).isEqualTo(State.ERROR);
        qa.toReset();
        qa.toReset();
        assertThat(qa.query().state()).isEqualTo(State.RESET);
        assertThat(qa.number()).isEqualTo(number);
    }

    @Test
    void refusesIllegalTransitionsAndStaysWhereItWas() {
        qa = a.newQueuePair();
        QueuePairAddress peer = b.newQueuePair().toInit(1);
        refuses(State.RESET, qa::toError, qa::toReadyToSend, () -> qa.toReadyToReceive(peer));
        qa.toInit(2);
        refuses(State.INIT, qa::toReadyToSend);
        qa.toReadyToReceive(peer);
        refuses(State.READY_TO_RECEIVE, () -> qa.toInit(3), () -> qa.toReadyToReceive(peer));
        qa.toReadyToSend();
        refuses(State.READY_TO_SEND, () -> qa.toInit(3), () -> qa.toReadyToReceive(peer), qa::toReadyToSend);
        qa.toError();
        refuses(State.ERROR, () -> qa.toInit(3), () -> qa.toReadyToReceive(peer), qa::toReadyToSend);
    }

    private void refuses(State state, ThrowingCallable... transitions) {
        for (ThrowingCallable transition : transitions) {
            expectErrno(EINVAL, transition);
            assertThat(qa.query().state()).isEqualTo(state);
        }
    }

    @Test
    void refusesReceivesBeforeInitAndSendsBeforeReadyToSend() {
        qa = a.newQueuePair();
        SendBatch send = sends().send(1).flag(SIGNALLED);
        assertThat(expectRefusal(EINVAL, () -> qa.post(receives().receive(2)))).isZero();
        assertThat(expectRefusal(EINVAL, () -> qa.post(send))).isZero();
        qa.toInit(1);
        assertThat(expectRefusal(EINVAL, () -> qa.post(send))).isZero();
        qa.toReadyToReceive(b.newQueuePair().toInit(1));
        assertThat(expectRefusal(EINVAL, () -> qa.post(send))).isZero();
    }

    @Test
    void aReceivePostedInInitIsFilledInReadyToReceive() {
        qa = a.newQueuePair();
        qb = b.newQueuePair();
        QueuePairAddress addressOfA = qa.toInit(0xffffff);
        QueuePairAddress addressOfB = qb.toInit(0);
        qb.post(receives().receive(1).receive(2));
        qb.toReadyToReceive(addressOfA);
        qa.toReadyToReceive(addressOfB);
        qa.toReadyToSend();
        qa.post(sends().send(3).send(4).flag(SIGNALLED));
        expect(b, 1);
        expect(b, 2);
        expect(a, 4);
    }

    @Test
    void queryShowsThePeerTheSmallerMtuAndTheTimers() {
        qa = a.newQueuePair(new QueuePairSettings(End.DEPTH, 13, 5, 4, 20));
        QueuePairAddress peer = b.newQueuePair().toInit(0x654321);
        Path narrow = new Path(peer.path().gid(), peer.path().lid(), 512);
        qa.toInit(0x123456);
        qa.toReadyToReceive(new QueuePairAddress(narrow, peer.number(), peer.psn(), peer.readDepth(), peer.token()));
        qa.toReadyToSend();
        assertThat(qa.query())
                .isEqualTo(new QueuePair.Attributes(
                        State.READY_TO_SEND, peer.number(), 0x123456, 0x654321, 512, 13, 5, 4, 20));
    }

    @Test
    void errorFlushesReceivesInOrder() {
        connect();
        qb.post(receives().receive(1).scatter(b.region, 0, 8).receive(2).scatter(b.region, 8, 8));
        qb.toError();
        assertThat(expect(b, 1, Status.FLUSHED).queuePair()).isEqualTo(qb.number());
        expect(b, 2, Status.FLUSHED);
    }

    @Test
    void errorFlushesSendsSignalledOrNot() {
        connect();
        qa.post(sends().send(1).send(2).flag(SIGNALLED).send(3));
        qa.toError();
        expect(a, 1, Status.FLUSHED);
        expect(a, 2, Status.FLUSHED);
        expect(a, 3, Status.FLUSHED);
    }

    @Test
    void aSendPostedInErrorIsFlushed() {
        connect();
        qa.toError();
        qa.post(sends().send(1));
        expect(a, 1, Status.FLUSHED);
    }

    @Test
    void aReceivePostedInErrorIsFlushed() {
        connect();
        qa.toError();
        qa.post(sends().send(1));
        expect(a, 1, Status.FLUSHED);
        qa.post(receives().receive(2));
        expect(a, 2, Status.FLUSHED);
    }

    @Test
    void resetDropsPostedWorkSilently() {
        connect();
        qa.post(receives().receive(1).receive(2));
        qa.post(sends().send(3).flag(SIGNALLED));
        qa.toReset();
        qb.toReset();
        connect(qa, qb);
        expectTraffic(qa, qb);
        qa.post(receives().receive(4));
        qa.toError();
        expect(a, 4, Status.FLUSHED);
    }

    @Test
    void bothEndsRebuildInPlaceAgainAndAgain() {
        connect();
        for (int generation = 0; generation < 5; generation++) {
            expectTraffic(qa, qb);
            qb.post(receives().receive(generation));
            qa.toError();
            qb.toError();
            expect(b, generation, Status.FLUSHED);
            qa.toReset();
            qb.toReset();
            connect(qa, qb);
        }
        expectTraffic(qa, qb);
    }

    @Test
    void twoQueuePairsOfOneDeviceConnect() {
        QueuePair first = a.newQueuePair();
        connect(first, a.newQueuePair());
        byte[] data = a.fill(0, 64);
        first.post(
                sends().write(1, a.address(64), a.key()).local(a.region, 0, 64).flag(SIGNALLED));
        expect(a, 1);
        assertThat(a.bytes(64, 64)).isEqualTo(data);
    }
}
