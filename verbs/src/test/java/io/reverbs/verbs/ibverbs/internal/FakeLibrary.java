package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvCompChannel;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvDevice;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvDeviceAttr;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvGidEntry;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvPortAttr;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;

/** A libibverbs made of upcalls, with one device. It moves no data, but audits every handle that it is given. */
@SuppressWarnings("restricted")
public final class FakeLibrary implements SymbolLookup {
    private static final int EFD_SEMAPHORE = 1;
    private static final NativeFunction ERRNO =
            NativeFunction.find(Linker.nativeLinker().defaultLookup(), "__errno_location");

    private final Arena arena = Arena.ofAuto();
    private final Struct device = Struct.allocate(arena, 128);
    private final Map<String, MemorySegment> stubs = new ConcurrentHashMap<>();
    private final Queue<Long> queueEvents = new ConcurrentLinkedQueue<>();

    /** Replaces what a function does, after its handle has been audited. */
    public final Map<String, ToLongFunction<long[]>> behaviour = new ConcurrentHashMap<>();

    public final Set<String> missing = new HashSet<>();
    final Set<Long> live = ConcurrentHashMap.newKeySet();
    final List<String> misuses = new CopyOnWriteArrayList<>();
    final Map<Long, Long> acknowledged = new ConcurrentHashMap<>();
    final Map<String, Long> lastCreated = new ConcurrentHashMap<>();
    DeviceInfo.Transport transport = DeviceInfo.Transport.ROCE_V2;

    public FakeLibrary() {
        device.bytes(IbvDevice.NAME, "fake0".getBytes(StandardCharsets.UTF_8));
    }

    /** Sets errno and returns {@code result}. */
    public static ToLongFunction<long[]> failing(long result, int errno) {
        return _ -> {
            RawMemory.putInt(ERRNO.pointer(), errno);
            return result;
        };
    }

    /** Makes the list of devices empty. */
    public void unplug() {
        behaviour.put("ibv_get_device_list", _ -> create("list", 8).address());
    }

    /** Queues an event of a completion queue on the newest channel. */
    void signal(long queue) {
        queueEvents.add(queue);
        ring(new Struct(lastCreated.get("ibv_create_comp_channel")).i32(IbvCompChannel.FD));
    }

    /** Makes the newest context's descriptor of asynchronous events readable. */
    void signalAsyncEvent() {
        ring(new Struct(lastCreated.get("ibv_open_device")).i32(IbvContext.ASYNC_FD));
    }

    private void ring(int descriptor) {
        Libc.WRITE.count(descriptor, arena.allocateFrom(JAVA_LONG, 1).address(), Long.BYTES);
    }

    @Override
    public Optional<MemorySegment> find(String name) {
        return missing.contains(name) ? Optional.empty() : Optional.of(stubs.computeIfAbsent(name, this::stub));
    }

    private MemorySegment stub(String name) {
        FunctionDescriptor shape = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
        try {
            MethodHandle call = MethodHandles.lookup()
                    .bind(this, "call", MethodType.methodType(long.class, String.class, long[].class))
                    .bindTo(name);
            return Linker.nativeLinker().upcallStub(call.asCollector(long[].class, 4), shape, arena);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    long call(String name, long[] arguments) {
        boolean takesHandle = !Set.of("ibv_get_device_list", "ibv_open_device", "ibv_ack_async_event")
                .contains(name);
        if (takesHandle && !live.contains(arguments[0])) {
            misuses.add(name + " got the handle " + arguments[0]);
            return 0;
        }
        return behaviour.getOrDefault(name, _ -> byDefault(name, arguments)).applyAsLong(arguments);
    }

    private long byDefault(String name, long[] arguments) {
        Struct first = new Struct(arguments[0]);
        Struct second = new Struct(arguments[1]);
        switch (name) {
            case "ibv_get_device_list" -> {
                Struct list = create(name, 16);
                list.i64(0, device.address());
                return list.address();
            }
            case "ibv_open_device" -> {
                return openDevice();
            }
            case "ibv_create_comp_channel" -> {
                Struct channel = create(name, 16);
                channel.i32(IbvCompChannel.FD, Libc.EVENTFD.count(0, EFD_SEMAPHORE));
                return channel.address();
            }
            case "ibv_query_device" -> second.u8(IbvDeviceAttr.PHYS_PORT_CNT, 1);
            case "ibv_query_port" -> describePort(new Struct(arguments[2]));
            case "_ibv_query_gid_table" -> {
                second.bytes(
                        IbvGidEntry.GID, InetAddress.ofLiteral("2001:db8::1").getAddress());
                second.i32(IbvGidEntry.GID_INDEX, 3);
                second.i32(IbvGidEntry.PORT_NUM, 1);
                second.i32(IbvGidEntry.GID_TYPE, transport.ordinal());
                return 1;
            }
            case "ibv_get_cq_event" -> {
                Libc.READ.count(first.i32(IbvCompChannel.FD), second.address(), Long.BYTES);
                second.i64(0, queueEvents.remove());
            }
            case "ibv_ack_cq_events" -> acknowledged.merge(first.address(), (long) (int) arguments[1], Long::sum);
            case "ibv_close_device" -> Libc.CLOSE.status(first.i32(IbvContext.ASYNC_FD));
            case "ibv_destroy_comp_channel" -> Libc.CLOSE.status(first.i32(IbvCompChannel.FD));
            default -> {}
        }
        if (name.matches("ibv_(close|destroy|dealloc|dereg|free)_.*")) {
            live.remove(first.address());
        }
        return name.matches("ibv_(create|alloc|reg)_.*") ? create(name, 256).address() : 0;
    }

    private static void describePort(Struct port) {
        port.i32(IbvPortAttr.STATE, Abi.IBV_PORT_ACTIVE);
        port.i32(IbvPortAttr.ACTIVE_MTU, Abi.mtuCode(2048));
        port.i32(IbvPortAttr.GID_TBL_LEN, 4);
        port.u16(IbvPortAttr.LID, 40_000);
    }

    private long openDevice() {
        Struct context = create("ibv_open_device", 512);
        context.i64(IbvContext.DEVICE, device.address());
        context.i32(IbvContext.ASYNC_FD, Libc.EVENTFD.count(0, 0));
        Map.of(
                        IbvContext.OPS__ALLOC_MW, "ibv_alloc_mw",
                        IbvContext.OPS__DEALLOC_MW, "ibv_dealloc_mw",
                        IbvContext.OPS__REQ_NOTIFY_CQ, "ibv_req_notify_cq",
                        IbvContext.OPS__POST_SRQ_RECV, "ibv_post_srq_recv",
                        IbvContext.OPS__POST_SEND, "ibv_post_send",
                        IbvContext.OPS__POST_RECV, "ibv_post_recv")
                .forEach((offset, name) -> context.i64(offset, findOrThrow(name).address()));
        // A poll must not call back into Java. This function fails, as no handle is a descriptor.
        context.i64(
                IbvContext.OPS__POLL_CQ,
                Linker.nativeLinker().defaultLookup().findOrThrow("dup").address());
        return context.address();
    }

    private Struct create(String name, int bytes) {
        Struct struct = Struct.allocate(arena, bytes);
        live.add(struct.address());
        lastCreated.put(name, struct.address());
        return struct;
    }
}
