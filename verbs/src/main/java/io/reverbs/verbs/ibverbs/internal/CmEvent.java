package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.PrivateData;
import io.reverbs.verbs.ibverbs.internal.Abi.RdmaCmEvent;
import io.reverbs.verbs.ibverbs.internal.Abi.RdmaConnParam;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * An rdma_cm event, copied so that it can be acknowledged before it is handled.
 *
 * @param target the id that it is for; of a connect request, the listening one
 * @param id of a connect request, the new id
 * @param readsToServe what the peer would like to have open here
 * @param readsToIssue what the peer will serve
 */
record CmEvent(int type, int status, long target, long id, PrivateData data, int readsToServe, int readsToIssue) {
    static CmEvent copyOf(Struct event) {
        int type = event.i32(RdmaCmEvent.EVENT);
        Struct peer = event.member(RdmaCmEvent.PARAM__CONN);
        Struct data = peer.follow(RdmaConnParam.PRIVATE_DATA);
        return new CmEvent(
                type,
                event.i32(RdmaCmEvent.STATUS),
                event.i64(type == Abi.RDMA_CM_EVENT_CONNECT_REQUEST ? RdmaCmEvent.LISTEN_ID : RdmaCmEvent.ID),
                event.i64(RdmaCmEvent.ID),
                data.address() == 0
                        ? PrivateData.NONE
                        : PrivateData.of(data.bytes(0, peer.u8(RdmaConnParam.PRIVATE_DATA_LEN))),
                peer.u8(RdmaConnParam.RESPONDER_RESOURCES),
                peer.u8(RdmaConnParam.INITIATOR_DEPTH));
    }

    /** The failure that it reports, or null if it reports none. */
    @Nullable
    ConnectionException failure(InetSocketAddress address) {
        ConnectionException.Reason reason = switch (type) {
            case Abi.RDMA_CM_EVENT_ADDR_ERROR -> ConnectionException.Reason.ADDRESS;
            case Abi.RDMA_CM_EVENT_ROUTE_ERROR -> ConnectionException.Reason.ROUTE;
            case Abi.RDMA_CM_EVENT_UNREACHABLE, Abi.RDMA_CM_EVENT_CONNECT_ERROR ->
                ConnectionException.Reason.UNREACHABLE;
            case Abi.RDMA_CM_EVENT_REJECTED -> ConnectionException.Reason.REJECTED;
            case Abi.RDMA_CM_EVENT_DISCONNECTED -> ConnectionException.Reason.DISCONNECTED;
            case Abi.RDMA_CM_EVENT_DEVICE_REMOVAL -> ConnectionException.Reason.DEVICE_REMOVED;
            default -> null;
        };
        return reason == null
                ? null
                : new ConnectionException(reason, address + ": " + reason + explanation(), status, data, null);
    }

    private String explanation() {
        return switch (status) {
            case 0 -> "";
            case 8 -> " (nobody listens there)";
            case 10 -> " (the peer still has an older connection to this queue pair)";
            case 28 -> " (the peer said no)";
            default -> " (" + (status < 0 ? Libc.describe(-status) : "reason " + status) + ")";
        };
    }
}
