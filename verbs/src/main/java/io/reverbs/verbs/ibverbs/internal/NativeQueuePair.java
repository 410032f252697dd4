package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.EINVAL;
import static io.reverbs.verbs.VerbsException.EOPNOTSUPP;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQp;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpAttr;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpInitAttr;
import java.lang.foreign.Arena;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_qp}. It refuses early posts itself, because drivers disagree on them: one reports a full queue, and
 * another fails yet keeps the request.
 */
final class NativeQueuePair extends Resource implements QueuePair {
    private static final int QUERIED = Abi.IBV_QP_STATE
            | Abi.IBV_QP_DEST_QPN
            | Abi.IBV_QP_SQ_PSN
            | Abi.IBV_QP_RQ_PSN
            | Abi.IBV_QP_PATH_MTU
            | Abi.IBV_QP_TIMEOUT
            | Abi.IBV_QP_RETRY_CNT
            | Abi.IBV_QP_RNR_RETRY
            | Abi.IBV_QP_MIN_RNR_TIMER;

    final NativeDevice device;
    final QueuePairSpec spec;
    private final boolean sharesReceives;
    private final int number;
    private final int maxInlineBytes;
    private final Poster sends;
    private final BindingPoster binds;
    private final Poster receives;

    /** The last state asked for. The device may have moved to the error state since. */
    private volatile State state = State.RESET;

    private @Nullable PathChoice path;
    private int psn;
    private int peerReadDepth;

    NativeQueuePair(
            NativeDevice device,
            long pair,
            QueuePairSpec spec,
            int maxInlineBytes,
            Poster sends,
            Poster receives,
            Resource[] parents) {
        super("queue pair", pair, parents);
        this.device = device;
        this.spec = spec;
        this.sharesReceives = spec.sharedReceives() != null;
        this.number = new Struct(pair).i32(IbvQp.QP_NUM);
        this.maxInlineBytes = maxInlineBytes;
        this.sends = sends;
        this.binds = new BindingPoster(this, sends);
        this.receives = receives;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public int maxInlineBytes() {
        return maxInlineBytes;
    }

    @Override
    public synchronized QueuePairAddress toInit(int firstPsn) {
        require(state == State.RESET, State.INIT);
        PathChoice chosen = device.choosePath();
        try (Transition transition = new Transition(State.INIT)) {
            transition.port(chosen.port().number());
            transition.access(device.capabilities());
            apply(transition);
        }
        path = chosen;
        psn = firstPsn;
        return new QueuePairAddress(chosen.path(), number, firstPsn, device.context.readDepth(), 0);
    }

    @Override
    public synchronized void toReadyToReceive(QueuePairAddress remote) {
        require(state == State.INIT && path != null, State.READY_TO_RECEIVE);
        if (device.capabilities().needsConnectionManager()) {
            throw new VerbsException("ibv_modify_qp", EOPNOTSUPP, "iWARP connects through rdma_cm only");
        }
        try (Transition transition = new Transition(State.READY_TO_RECEIVE)) {
            transition.peer(Objects.requireNonNull(path), remote, device.settings);
            transition.responder(device.context.readDepth(), spec.settings());
            apply(transition);
        }
        peerReadDepth = remote.readDepth();
    }

    @Override
    public synchronized void toReadyToSend() {
        require(state == State.READY_TO_RECEIVE, State.READY_TO_SEND);
        try (Transition transition = new Transition(State.READY_TO_SEND)) {
            transition.firstPsn(psn);
            transition.requester(Math.clamp(peerReadDepth, 0, device.context.readDepth()), spec.settings());
            apply(transition);
        }
    }

    @Override
    public synchronized void toError() {
        require(state != State.RESET, State.ERROR);
        moveTo(State.ERROR);
    }

    @Override
    public synchronized void toReset() {
        moveTo(State.RESET);
        path = null;
    }

    /** Flushes whatever is posted, if anything can be. */
    synchronized void abandon() {
        if (isOpen() && state != State.RESET) {
            moveTo(State.ERROR);
        }
    }

    /** Notes that rdma_cm has connected it. On iWARP the kernel makes the transitions, so this is the only news. */
    synchronized void markConnected() {
        if (state == State.INIT) {
            state = State.READY_TO_SEND;
        }
    }

    synchronized void apply(Transition transition) {
        device.context.verbs().modifyQp.status(handle(), transition.attributes.address(), transition.mask);
        state = transition.target;
    }

    private void moveTo(State target) {
        try (Transition transition = new Transition(target)) {
            apply(transition);
        }
    }

    private void require(boolean legal, State target) {
        handle();
        if (!legal) {
            throw new VerbsException("ibv_modify_qp", EINVAL, "no transition leads from " + state + " to " + target);
        }
    }

    @Override
    public synchronized Attributes query() {
        try (Arena arena = Arena.ofConfined()) {
            Struct found = Struct.allocate(arena, IbvQpAttr.BYTES);
            Struct shape = Struct.allocate(arena, IbvQpInitAttr.BYTES);
            device.context.verbs().queryQp.status(handle(), found.address(), QUERIED, shape.address());
            return new Attributes(
                    Transition.stateOf(found.i32(IbvQpAttr.QP_STATE)),
                    found.i32(IbvQpAttr.DEST_QP_NUM),
                    found.i32(IbvQpAttr.SQ_PSN),
                    found.i32(IbvQpAttr.RQ_PSN),
                    Abi.mtuBytes(found.i32(IbvQpAttr.PATH_MTU)),
                    found.u8(IbvQpAttr.TIMEOUT),
                    found.u8(IbvQpAttr.RETRY_CNT),
                    found.u8(IbvQpAttr.RNR_RETRY),
                    found.u8(IbvQpAttr.MIN_RNR_TIMER));
        }
    }

    @Override
    public void post(SendBatch batch) {
        State current = state;
        if (current != State.READY_TO_SEND && current != State.ERROR) {
            handle();
            throw sends.refusal("a queue pair in " + current + " takes no sends");
        }
        if (batch.hasBinds()) {
            binds.post(batch);
        } else {
            sends.post(this, batch);
        }
    }

    @Override
    public void post(ReceiveBatch batch) {
        State current = state;
        if (current == State.RESET || sharesReceives) {
            handle();
            throw receives.refusal(
                    sharesReceives ? "it takes its receives from a shared queue" : "it is in the RESET state");
        }
        receives.post(this, batch);
        if (current == State.ERROR) {
            flushAgain();
        }
    }

    /** Soft-RoCE notices a receive posted in the error state only when it is told to enter that state again. */
    private synchronized void flushAgain() {
        if (state == State.ERROR) {
            abandon();
        }
    }

    @Override
    void destroy(long closing) {
        Gate.awaitEmpty(sends.gate, receives.gate);
        device.context.verbs().destroyQp.status(closing);
    }
}
