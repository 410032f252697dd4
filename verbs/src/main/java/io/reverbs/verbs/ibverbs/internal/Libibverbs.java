package io.reverbs.verbs.ibverbs.internal;

import java.lang.foreign.SymbolLookup;

/** The exported functions of libibverbs that an open device needs. All are looked up before any is used. */
final class Libibverbs {
    final NativeFunction openDevice;
    final NativeFunction closeDevice;
    final NativeFunction queryDevice;
    final NativeFunction queryPort;
    final NativeFunction queryGidTable;
    final NativeFunction getAsyncEvent;
    final NativeFunction ackAsyncEvent;
    final NativeFunction allocPd;
    final NativeFunction deallocPd;
    final NativeFunction regMr;
    final NativeFunction deregMr;
    final NativeFunction createCompChannel;
    final NativeFunction destroyCompChannel;
    final NativeFunction createCq;
    final NativeFunction destroyCq;
    final NativeFunction getCqEvent;
    final NativeFunction ackCqEvents;
    final NativeFunction createSrq;
    final NativeFunction destroySrq;
    final NativeFunction createQp;
    final NativeFunction modifyQp;
    final NativeFunction queryQp;
    final NativeFunction destroyQp;

    Libibverbs(SymbolLookup library) {
        openDevice = NativeFunction.find(library, "ibv_open_device");
        closeDevice = NativeFunction.find(library, "ibv_close_device");
        queryDevice = NativeFunction.find(library, "ibv_query_device");
        queryPort = NativeFunction.find(library, "ibv_query_port");
        queryGidTable = NativeFunction.find(library, "_ibv_query_gid_table");
        getAsyncEvent = NativeFunction.find(library, "ibv_get_async_event");
        ackAsyncEvent = NativeFunction.find(library, "ibv_ack_async_event");
        allocPd = NativeFunction.find(library, "ibv_alloc_pd");
        deallocPd = NativeFunction.find(library, "ibv_dealloc_pd");
        regMr = NativeFunction.find(library, "ibv_reg_mr");
        deregMr = NativeFunction.find(library, "ibv_dereg_mr");
        createCompChannel = NativeFunction.find(library, "ibv_create_comp_channel");
        destroyCompChannel = NativeFunction.find(library, "ibv_destroy_comp_channel");
        createCq = NativeFunction.find(library, "ibv_create_cq");
        destroyCq = NativeFunction.find(library, "ibv_destroy_cq");
        getCqEvent = NativeFunction.find(library, "ibv_get_cq_event");
        ackCqEvents = NativeFunction.find(library, "ibv_ack_cq_events");
        createSrq = NativeFunction.find(library, "ibv_create_srq");
        destroySrq = NativeFunction.find(library, "ibv_destroy_srq");
        createQp = NativeFunction.find(library, "ibv_create_qp");
        modifyQp = NativeFunction.find(library, "ibv_modify_qp");
        queryQp = NativeFunction.find(library, "ibv_query_qp");
        destroyQp = NativeFunction.find(library, "ibv_destroy_qp");
    }
}
