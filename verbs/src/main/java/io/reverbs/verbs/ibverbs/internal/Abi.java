package io.reverbs.verbs.ibverbs.internal;

/**
 * The constants and struct offsets of the C headers. Names are mechanical, so that a test can put each to the C
 * compiler: a nested class is a struct, {@code BYTES} its size, and a double underscore the dot of a member.
 */
final class Abi {
    static final int IBV_TRANSPORT_IWARP = 1;
    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_QPF_GRH_REQUIRED = 1;
    static final int IBV_ATOMIC_NONE = 0;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 1 << 23;
    static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;
    static final int IBV_MW_TYPE_2 = 2;
    static final int IBV_QPT_RC = 2;
    static final int IBV_MTU_256 = 1;

    static final int IBV_QPS_RESET = 0;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QPS_ERR = 6;

    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
    static final int IBV_QP_PKEY_INDEX = 1 << 4;
    static final int IBV_QP_PORT = 1 << 5;
    static final int IBV_QP_AV = 1 << 7;
    static final int IBV_QP_PATH_MTU = 1 << 8;
    static final int IBV_QP_TIMEOUT = 1 << 9;
    static final int IBV_QP_RETRY_CNT = 1 << 10;
    static final int IBV_QP_RNR_RETRY = 1 << 11;
    static final int IBV_QP_RQ_PSN = 1 << 12;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
    static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
    static final int IBV_QP_SQ_PSN = 1 << 16;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
    static final int IBV_QP_DEST_QPN = 1 << 20;

    static final int IBV_EVENT_CQ_ERR = 0;
    static final int IBV_EVENT_QP_FATAL = 1;
    static final int IBV_EVENT_QP_REQ_ERR = 2;
    static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ACTIVE = 9;
    static final int IBV_EVENT_PORT_ERR = 10;
    static final int IBV_EVENT_LID_CHANGE = 11;
    static final int IBV_EVENT_SRQ_ERR = 14;
    static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    static final int IBV_EVENT_GID_CHANGE = 18;

    static final int RDMA_PS_TCP = 0x106;
    static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
    static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    static final int RDMA_CM_EVENT_REJECTED = 8;
    static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

    static final int ENOENT = 2;
    static final int EAGAIN = 11;
    static final int EACCES = 13;
    static final int ENOSYS = 38;
    static final int EADDRNOTAVAIL = 99;
    static final int ENETUNREACH = 101;
    static final int ENOTCONN = 107;
    static final int ETIMEDOUT = 110;
    static final int ECONNREFUSED = 111;
    static final int EHOSTUNREACH = 113;
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int F_SETFL = 4;
    static final int O_NONBLOCK = 0x800;
    static final int O_CLOEXEC = 0x80000;
    static final int POLLIN = 1;
    static final int RLIMIT_MEMLOCK = 8;
    static final int MADV_HUGEPAGE = 14;

    static final class IbvDevice {
        static final int TRANSPORT_TYPE = 20;
        static final int NAME = 24;
    }

    static final class IbvContext {
        static final int DEVICE = 0;
        static final int OPS__ALLOC_MW = 64;
        static final int OPS__DEALLOC_MW = 80;
        static final int OPS__POLL_CQ = 96;
        static final int OPS__REQ_NOTIFY_CQ = 104;
        static final int OPS__POST_SRQ_RECV = 168;
        static final int OPS__POST_SEND = 208;
        static final int OPS__POST_RECV = 216;
        static final int ASYNC_FD = 268;
    }

    static final class IbvDeviceAttr {
        static final int VENDOR_ID = 96;
        static final int MAX_QP_WR = 112;
        static final int DEVICE_CAP_FLAGS = 116;
        static final int MAX_SGE = 120;
        static final int MAX_CQE = 132;
        static final int MAX_QP_RD_ATOM = 144;
        static final int MAX_QP_INIT_RD_ATOM = 156;
        static final int ATOMIC_CAP = 164;
        static final int MAX_SRQ = 212;
        static final int PHYS_PORT_CNT = 227;
        static final int BYTES = 232;
    }

    /** It grows with the library, so it has no size here. */
    static final class IbvPortAttr {
        static final int STATE = 0;
        static final int ACTIVE_MTU = 8;
        static final int GID_TBL_LEN = 12;
        static final int LID = 34;
        static final int FLAGS = 47;
    }

    static final class IbvGidEntry {
        static final int GID = 0;
        static final int GID_INDEX = 16;
        static final int PORT_NUM = 20;
        static final int GID_TYPE = 24;
        static final int BYTES = 32;
    }

    static final class IbvMr {
        static final int LKEY = 36;
        static final int RKEY = 40;
    }

    static final class IbvMw {
        static final int RKEY = 16;
    }

    static final class IbvCompChannel {
        static final int FD = 8;
    }

    static final class IbvQp {
        static final int QP_NUM = 52;
    }

    static final class IbvSrqInitAttr {
        static final int ATTR__MAX_WR = 8;
        static final int ATTR__MAX_SGE = 12;
        static final int BYTES = 24;
    }

    static final class IbvQpInitAttr {
        static final int SEND_CQ = 8;
        static final int RECV_CQ = 16;
        static final int SRQ = 24;
        static final int CAP__MAX_SEND_WR = 32;
        static final int CAP__MAX_RECV_WR = 36;
        static final int CAP__MAX_SEND_SGE = 40;
        static final int CAP__MAX_RECV_SGE = 44;
        static final int CAP__MAX_INLINE_DATA = 48;
        static final int QP_TYPE = 52;
        static final int BYTES = 64;
    }

    static final class IbvQpAttr {
        static final int QP_STATE = 0;
        static final int PATH_MTU = 8;
        static final int RQ_PSN = 20;
        static final int SQ_PSN = 24;
        static final int DEST_QP_NUM = 28;
        static final int QP_ACCESS_FLAGS = 32;
        static final int AH_ATTR__GRH__DGID = 56;
        static final int AH_ATTR__GRH__FLOW_LABEL = 72;
        static final int AH_ATTR__GRH__SGID_INDEX = 76;
        static final int AH_ATTR__GRH__HOP_LIMIT = 77;
        static final int AH_ATTR__GRH__TRAFFIC_CLASS = 78;
        static final int AH_ATTR__DLID = 80;
        static final int AH_ATTR__SL = 82;
        static final int AH_ATTR__IS_GLOBAL = 85;
        static final int AH_ATTR__PORT_NUM = 86;
        static final int MAX_RD_ATOMIC = 126;
        static final int MAX_DEST_RD_ATOMIC = 127;
        static final int MIN_RNR_TIMER = 128;
        static final int PORT_NUM = 129;
        static final int TIMEOUT = 130;
        static final int RETRY_CNT = 131;
        static final int RNR_RETRY = 132;
        static final int BYTES = 144;
    }

    static final class IbvAsyncEvent {
        static final int ELEMENT = 0;
        static final int EVENT_TYPE = 8;
        static final int BYTES = 16;
    }

    static final class RdmaEventChannel {
        static final int FD = 0;
    }

    static final class RdmaCmId {
        static final int VERBS = 0;
        static final int ROUTE__ADDR__SRC_ADDR = 32;
        static final int ROUTE__ADDR__DST_ADDR = 160;
    }

    static final class RdmaCmEvent {
        static final int ID = 0;
        static final int LISTEN_ID = 8;
        static final int EVENT = 16;
        static final int STATUS = 20;
        static final int PARAM__CONN = 24;
    }

    static final class RdmaConnParam {
        static final int PRIVATE_DATA = 0;
        static final int PRIVATE_DATA_LEN = 8;
        static final int RESPONDER_RESOURCES = 9;
        static final int INITIATOR_DEPTH = 10;
        static final int RETRY_COUNT = 12;
        static final int RNR_RETRY_COUNT = 13;
        static final int SRQ = 14;
        static final int QP_NUM = 16;
        static final int BYTES = 24;
    }

    static final class SockaddrIn {
        static final int SIN_FAMILY = 0;
        static final int SIN_PORT = 2;
        static final int SIN_ADDR = 4;
    }

    static final class SockaddrIn6 {
        static final int SIN6_ADDR = 8;
        static final int SIN6_SCOPE_ID = 24;
        static final int BYTES = 28;
    }

    static final class Pollfd {
        static final int FD = 0;
        static final int EVENTS = 4;
        static final int REVENTS = 6;
        static final int BYTES = 8;
    }

    static final class Timespec {
        static final int TV_SEC = 0;
        static final int TV_NSEC = 8;
        static final int BYTES = 16;
    }

    private Abi() {}

    static int mtuBytes(int code) {
        return 256 << Math.max(0, code - IBV_MTU_256);
    }

    /** The code of the largest MTU that {@code bytes} allows. */
    static int mtuCode(int bytes) {
        return IBV_MTU_256 + Integer.numberOfTrailingZeros(Integer.highestOneBit(Math.max(1, bytes / 256)));
    }
}
