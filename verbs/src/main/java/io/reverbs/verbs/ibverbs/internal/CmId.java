package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.reverbs.verbs.QueuePair.State;
import io.reverbs.verbs.cm.PrivateData;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvQpAttr;
import io.reverbs.verbs.ibverbs.internal.Abi.RdmaCmId;
import io.reverbs.verbs.ibverbs.internal.Abi.RdmaConnParam;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * An {@code rdma_cm_id}, used by the manager's thread only. It never owns a queue pair: it is told the number, and
 * supplies the attributes of each transition. So the queue pair may come from any context of the same device.
 */
final class CmId extends Resource {
    private final Librdmacm cm;
    final long address;

    CmId(Librdmacm cm, long id) {
        super("connection id", id);
        this.cm = cm;
        this.address = id;
    }

    String device() {
        return Context.nameOf(new Struct(handle()).follow(RdmaCmId.VERBS));
    }

    InetSocketAddress localAddress() {
        return SocketAddresses.read(new Struct(handle()).member(RdmaCmId.ROUTE__ADDR__SRC_ADDR));
    }

    InetSocketAddress remoteAddress() {
        return SocketAddresses.read(new Struct(handle()).member(RdmaCmId.ROUTE__ADDR__DST_ADDR));
    }

    void listen(InetSocketAddress local, int backlog) {
        try (Arena arena = Arena.ofConfined()) {
            cm.bindAddress.status(handle(), SocketAddresses.write(arena, local).address());
            cm.listen.status(handle(), backlog);
        }
    }

    void resolveAddress(@Nullable InetAddress source, InetSocketAddress destination, int timeoutMillis) {
        try (Arena arena = Arena.ofConfined()) {
            long from = source == null
                    ? 0
                    : SocketAddresses.write(arena, new InetSocketAddress(source, 0))
                            .address();
            cm.resolveAddress.status(
                    handle(), from, SocketAddresses.write(arena, destination).address(), timeoutMillis);
        }
    }

    void resolveRoute(int timeoutMillis) {
        cm.resolveRoute.status(handle(), timeoutMillis);
    }

    /** Also from INIT, since the route may use another port or partition than the queue pair had. */
    void toInit(NativeQueuePair pair) {
        if (!device().equals(pair.device.name())) {
            throw new IllegalArgumentException("The connection runs over " + device() + ", but the queue pair is of "
                    + pair.device.name() + "; use an address of that device");
        }
        try (Transition transition = transition(State.INIT)) {
            transition.access(pair.device.capabilities());
            pair.apply(transition);
        }
    }

    void connect(NativeQueuePair pair, PrivateData data) {
        int reads = pair.device.context.readDepth();
        offer(cm.connect, pair, data, reads, reads);
    }

    /** Answers the peer's acceptance, on InfiniBand and RoCE. */
    void establish(NativeQueuePair pair, CmEvent response) {
        toInit(pair);
        toReadyToSend(pair, response);
        cm.establish.status(handle());
    }

    void accept(NativeQueuePair pair, CmEvent request, PrivateData reply) {
        if (!pair.device.capabilities().needsConnectionManager()) {
            toReadyToSend(pair, request);
        }
        offer(cm.accept, pair, reply, bounded(request.readsToServe(), pair), bounded(request.readsToIssue(), pair));
    }

    /** The peer may have gone already, so a failure changes nothing. */
    void reject(PrivateData reply) {
        byte[] bytes = reply.toBytes();
        try (Arena arena = Arena.ofConfined()) {
            cm.reject.call(handle(), arena.allocateFrom(JAVA_BYTE, bytes).address(), bytes.length);
        }
    }

    /** As with {@link #reject}, a failure changes nothing. */
    void disconnect() {
        cm.disconnect.call(handle());
    }

    /** The manager's own timers would wait 655 ms for a receiver, and for ever on Soft-RoCE, so ours replace them. */
    private void toReadyToSend(NativeQueuePair pair, CmEvent peer) {
        try (Transition transition = transition(State.READY_TO_RECEIVE)) {
            if (transition.attributes.u8(IbvQpAttr.AH_ATTR__IS_GLOBAL) != 0) {
                transition.globalHeader(pair.device.settings);
            }
            transition.responder(bounded(peer.readsToServe(), pair), pair.spec.settings());
            pair.apply(transition);
        }
        try (Transition transition = transition(State.READY_TO_SEND)) {
            transition.requester(bounded(peer.readsToIssue(), pair), pair.spec.settings());
            pair.apply(transition);
        }
    }

    private static int bounded(int reads, NativeQueuePair pair) {
        return Math.min(reads, pair.device.context.readDepth());
    }

    private Transition transition(State target) {
        Transition transition = new Transition(target);
        try (Arena arena = Arena.ofConfined()) {
            Struct mask = Struct.allocate(arena, Integer.BYTES);
            cm.initQpAttr.status(handle(), transition.attributes.address(), mask.address());
            transition.mask = mask.i32(0);
            return transition;
        } catch (RuntimeException e) {
            transition.close();
            throw e;
        }
    }

    private void offer(NativeFunction call, NativeQueuePair pair, PrivateData data, int toServe, int toIssue) {
        byte[] bytes = data.toBytes();
        try (Arena arena = Arena.ofConfined()) {
            Struct offer = Struct.allocate(arena, RdmaConnParam.BYTES);
            offer.i64(
                    RdmaConnParam.PRIVATE_DATA,
                    arena.allocateFrom(JAVA_BYTE, bytes).address());
            offer.u8(RdmaConnParam.PRIVATE_DATA_LEN, bytes.length);
            offer.u8(RdmaConnParam.RESPONDER_RESOURCES, toServe);
            offer.u8(RdmaConnParam.INITIATOR_DEPTH, toIssue);
            offer.u8(RdmaConnParam.RETRY_COUNT, pair.spec.settings().retryCount());
            offer.u8(RdmaConnParam.RNR_RETRY_COUNT, pair.spec.settings().rnrRetry());
            offer.u8(RdmaConnParam.SRQ, pair.spec.sharedReceives() == null ? 0 : 1);
            offer.i32(RdmaConnParam.QP_NUM, pair.number());
            call.status(handle(), offer.address());
        }
    }

    @Override
    void destroy(long closing) {
        cm.destroyId.call(closing);
    }
}
