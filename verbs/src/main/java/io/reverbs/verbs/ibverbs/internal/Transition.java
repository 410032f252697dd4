package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.config.QueuePairSettings;
import io.reverbs.verbs.Access;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePair.State;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ibverbs.DeviceInfo.Transport;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpAttr;
import java.lang.foreign.Arena;

/** The arguments of one {@code ibv_modify_qp}. It starts empty, or from what the connection manager filled in. */
final class Transition implements AutoCloseable {
    private static final int PSN_MASK = 0xffffff;

    private final Arena arena = Arena.ofConfined();
    final State target;
    final Struct attributes = Struct.allocate(arena, IbvQpAttr.BYTES);
    int mask = Abi.IBV_QP_STATE;

    Transition(State target) {
        this.target = target;
        attributes.i32(
                IbvQpAttr.QP_STATE,
                switch (target) {
                    case RESET -> Abi.IBV_QPS_RESET;
                    case INIT -> Abi.IBV_QPS_INIT;
                    case READY_TO_RECEIVE -> Abi.IBV_QPS_RTR;
                    case READY_TO_SEND -> Abi.IBV_QPS_RTS;
                    case ERROR -> Abi.IBV_QPS_ERR;
                });
    }

    /** The draining states count as the error state: no send leaves them. */
    static State stateOf(int code) {
        return switch (code) {
            case Abi.IBV_QPS_RESET -> State.RESET;
            case Abi.IBV_QPS_INIT -> State.INIT;
            case Abi.IBV_QPS_RTR -> State.READY_TO_RECEIVE;
            case Abi.IBV_QPS_RTS -> State.READY_TO_SEND;
            default -> State.ERROR;
        };
    }

    /** With the default partition. */
    void port(int number) {
        attributes.u8(IbvQpAttr.PORT_NUM, number);
        mask |= Abi.IBV_QP_PORT | Abi.IBV_QP_PKEY_INDEX;
    }

    /** The queue pair allows everything; regions and windows decide. */
    void access(Capabilities device) {
        int atomics = device.atomics() ? Access.REMOTE_ATOMIC : 0;
        attributes.i32(IbvQpAttr.QP_ACCESS_FLAGS, Access.REMOTE_READ | Access.REMOTE_WRITE | atomics);
        mask |= Abi.IBV_QP_ACCESS_FLAGS;
    }

    void peer(PathChoice local, QueuePairAddress remote, IbverbsSettings settings) {
        Path path = remote.path();
        attributes.i32(IbvQpAttr.PATH_MTU, Abi.mtuCode(Math.min(local.port().mtu(), path.mtu())));
        attributes.i32(IbvQpAttr.DEST_QP_NUM, remote.number());
        attributes.i32(IbvQpAttr.RQ_PSN, remote.psn() & PSN_MASK);
        attributes.u16(IbvQpAttr.AH_ATTR__DLID, path.lid());
        attributes.u8(IbvQpAttr.AH_ATTR__PORT_NUM, local.port().number());
        attributes.u8(IbvQpAttr.AH_ATTR__SL, settings.serviceLevel());
        boolean byLidAlone = local.address().transport() == Transport.INFINIBAND
                && !local.port().needsGlobalRoute()
                && settings.gidIndex().isEmpty()
                && local.address().gid().high() == path.gid().high();
        if (!byLidAlone) {
            attributes.u8(IbvQpAttr.AH_ATTR__IS_GLOBAL, 1);
            attributes.bytes(IbvQpAttr.AH_ATTR__GRH__DGID, path.gid().toBytes());
            attributes.u8(IbvQpAttr.AH_ATTR__GRH__SGID_INDEX, local.address().index());
            globalHeader(settings);
        }
        mask |= Abi.IBV_QP_AV | Abi.IBV_QP_PATH_MTU | Abi.IBV_QP_DEST_QPN | Abi.IBV_QP_RQ_PSN;
    }

    /** A class or label of 0 leaves what the connection manager chose. */
    void globalHeader(IbverbsSettings settings) {
        attributes.u8(IbvQpAttr.AH_ATTR__GRH__HOP_LIMIT, settings.hopLimit());
        if (settings.trafficClass() != 0) {
            attributes.u8(IbvQpAttr.AH_ATTR__GRH__TRAFFIC_CLASS, settings.trafficClass());
        }
        if (settings.flowLabel() != 0) {
            attributes.i32(IbvQpAttr.AH_ATTR__GRH__FLOW_LABEL, settings.flowLabel());
        }
    }

    void responder(int readDepth, QueuePairSettings timers) {
        attributes.u8(IbvQpAttr.MAX_DEST_RD_ATOMIC, readDepth);
        attributes.u8(IbvQpAttr.MIN_RNR_TIMER, timers.minRnrTimer());
        mask |= Abi.IBV_QP_MAX_DEST_RD_ATOMIC | Abi.IBV_QP_MIN_RNR_TIMER;
    }

    void firstPsn(int psn) {
        attributes.i32(IbvQpAttr.SQ_PSN, psn & PSN_MASK);
        mask |= Abi.IBV_QP_SQ_PSN;
    }

    void requester(int readDepth, QueuePairSettings timers) {
        attributes.u8(IbvQpAttr.MAX_RD_ATOMIC, readDepth);
        attributes.u8(IbvQpAttr.TIMEOUT, timers.ackTimeout());
        attributes.u8(IbvQpAttr.RETRY_CNT, timers.retryCount());
        attributes.u8(IbvQpAttr.RNR_RETRY, timers.rnrRetry());
        mask |= Abi.IBV_QP_MAX_QP_RD_ATOMIC | Abi.IBV_QP_TIMEOUT | Abi.IBV_QP_RETRY_CNT | Abi.IBV_QP_RNR_RETRY;
    }

    @Override
    public void close() {
        arena.close();
    }
}
