package io.reverbs.verbs.ibverbs.internal;

import java.lang.foreign.SymbolLookup;

/** The functions of librdmacm. Those that return an int fail with -1 and errno. */
final class Librdmacm {
    final NativeFunction createEventChannel;
    final NativeFunction destroyEventChannel;
    final NativeFunction getEvent;
    final NativeFunction ackEvent;
    final NativeFunction createId;
    final NativeFunction destroyId;
    final NativeFunction bindAddress;
    final NativeFunction listen;
    final NativeFunction resolveAddress;
    final NativeFunction resolveRoute;
    final NativeFunction initQpAttr;
    final NativeFunction connect;
    final NativeFunction establish;
    final NativeFunction accept;
    final NativeFunction reject;
    final NativeFunction disconnect;

    Librdmacm(SymbolLookup library) {
        createEventChannel = NativeFunction.find(library, "rdma_create_event_channel");
        destroyEventChannel = NativeFunction.find(library, "rdma_destroy_event_channel");
        getEvent = NativeFunction.find(library, "rdma_get_cm_event");
        ackEvent = NativeFunction.find(library, "rdma_ack_cm_event");
        createId = NativeFunction.find(library, "rdma_create_id");
        destroyId = NativeFunction.find(library, "rdma_destroy_id");
        bindAddress = NativeFunction.find(library, "rdma_bind_addr");
        listen = NativeFunction.find(library, "rdma_listen");
        resolveAddress = NativeFunction.find(library, "rdma_resolve_addr");
        resolveRoute = NativeFunction.find(library, "rdma_resolve_route");
        initQpAttr = NativeFunction.find(library, "rdma_init_qp_attr");
        connect = NativeFunction.find(library, "rdma_connect");
        establish = NativeFunction.find(library, "rdma_establish");
        accept = NativeFunction.find(library, "rdma_accept");
        reject = NativeFunction.find(library, "rdma_reject");
        disconnect = NativeFunction.find(library, "rdma_disconnect");
    }
}
