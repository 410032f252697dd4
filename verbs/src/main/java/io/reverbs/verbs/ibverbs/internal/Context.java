package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.ENODEV;
import static io.reverbs.verbs.VerbsException.EOPNOTSUPP;

import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.DeviceInfo.Address;
import io.reverbs.verbs.ibverbs.DeviceInfo.Port;
import io.reverbs.verbs.ibverbs.DeviceInfo.Transport;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvContext;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvDevice;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvDeviceAttr;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvGidEntry;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvPortAttr;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An {@code ibv_context}: its limits, its tables and its driver's own functions. Its one owner closes it once.
 *
 * @param readDepth reads and atomics that a queue pair may have open, as requester and as responder
 */
record Context(
        Libibverbs verbs, Struct struct, String name, Capabilities capabilities, int ports, int readDepth, int vendor)
        implements AutoCloseable {
    /** More costs responder memory for each queue pair, and gains nothing on known cards. */
    private static final int MAX_READ_DEPTH = 16;

    private static final int SOFT_ROCE_VENDOR = 0xffffff;
    private static final int PORT_ATTR_ROOM = 256;
    private static final int GID_BYTES = 16;
    private static final int MAC_BYTES = 6;

    static Context open(Libibverbs verbs, long device) {
        Struct context = new Struct(verbs.openDevice.pointer(device));
        try (Arena arena = Arena.ofConfined()) {
            Struct limits = Struct.allocate(arena, IbvDeviceAttr.BYTES);
            verbs.queryDevice.status(context.address(), limits.address());
            int windowTypes = Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2A | Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
            Capabilities capabilities = new Capabilities(
                    limits.i32(IbvDeviceAttr.MAX_QP_WR),
                    limits.i32(IbvDeviceAttr.MAX_SGE),
                    limits.i32(IbvDeviceAttr.MAX_CQE),
                    limits.i32(IbvDeviceAttr.ATOMIC_CAP) != Abi.IBV_ATOMIC_NONE,
                    (limits.i32(IbvDeviceAttr.DEVICE_CAP_FLAGS) & windowTypes) != 0 && driverHasWindows(context),
                    limits.i32(IbvDeviceAttr.MAX_SRQ) > 0,
                    new Struct(device).i32(IbvDevice.TRANSPORT_TYPE) == Abi.IBV_TRANSPORT_IWARP);
            int reads =
                    Math.min(limits.i32(IbvDeviceAttr.MAX_QP_RD_ATOM), limits.i32(IbvDeviceAttr.MAX_QP_INIT_RD_ATOM));
            return new Context(
                    verbs,
                    context,
                    nameOf(context),
                    capabilities,
                    limits.u8(IbvDeviceAttr.PHYS_PORT_CNT),
                    Math.min(reads, MAX_READ_DEPTH),
                    limits.i32(IbvDeviceAttr.VENDOR_ID));
        } catch (RuntimeException e) {
            verbs.closeDevice.call(context.address());
            throw e;
        }
    }

    /** By its vendor, since whoever adds a Soft-RoCE device chooses its name. */
    boolean isSoftRoce() {
        return vendor == SOFT_ROCE_VENDOR;
    }

    static String nameOf(Struct context) {
        return context.follow(IbvContext.DEVICE).text(IbvDevice.NAME);
    }

    private static boolean driverHasWindows(Struct context) {
        return context.i64(IbvContext.OPS__ALLOC_MW) != 0;
    }

    /** A function that the header calls inline, through the table that this device's driver filled. */
    NativeFunction operation(String call, int offset) {
        NativeFunction function = NativeFunction.inTable(call, struct, offset);
        if (!function.exists()) {
            throw function.failure(EOPNOTSUPP);
        }
        return function;
    }

    /** Reads the ports and the GID table as they stand now. */
    DeviceInfo describe() {
        try (Arena arena = Arena.ofConfined()) {
            List<Struct> attributes = new ArrayList<>();
            int slots = 0;
            for (int number = 1; number <= ports; number++) {
                Struct port = Struct.allocate(arena, PORT_ATTR_ROOM);
                verbs.queryPort.status(struct.address(), number, port.address());
                slots += port.i32(IbvPortAttr.GID_TBL_LEN);
                attributes.add(port);
            }
            Struct table = Struct.allocate(arena, (long) slots * IbvGidEntry.BYTES);
            int filled = slots == 0
                    ? 0
                    : verbs.queryGidTable.count(struct.address(), table.address(), slots, 0, IbvGidEntry.BYTES);
            List<Struct> entries = LongStream.range(0, filled)
                    .mapToObj(i -> table.member(i * IbvGidEntry.BYTES))
                    .toList();
            return new DeviceInfo(
                    name,
                    capabilities,
                    IntStream.rangeClosed(1, ports)
                            .mapToObj(number -> port(number, attributes.get(number - 1), entries))
                            .toList());
        }
    }

    private Port port(int number, Struct attributes, List<Struct> gidTable) {
        return new Port(
                number,
                attributes.i32(IbvPortAttr.STATE) >= Abi.IBV_PORT_ACTIVE,
                Abi.mtuBytes(attributes.i32(IbvPortAttr.ACTIVE_MTU)),
                attributes.u16(IbvPortAttr.LID),
                (attributes.u8(IbvPortAttr.FLAGS) & Abi.IBV_QPF_GRH_REQUIRED) != 0,
                gidTable.stream()
                        .filter(entry -> entry.i32(IbvGidEntry.PORT_NUM) == number)
                        .flatMap(this::addresses)
                        .toList());
    }

    private Stream<Address> addresses(Struct entry) {
        int index = entry.i32(IbvGidEntry.GID_INDEX);
        if (capabilities.needsConnectionManager()) {
            return ipAddressesOf(entry.bytes(IbvGidEntry.GID, MAC_BYTES)).stream()
                    .map(ip -> new Address(index, Gid.of(ip.getAddress()), Transport.IWARP));
        }
        int type = entry.i32(IbvGidEntry.GID_TYPE);
        Gid gid = Gid.of(entry.bytes(IbvGidEntry.GID, GID_BYTES));
        return Stream.of(Transport.INFINIBAND, Transport.ROCE_V1, Transport.ROCE_V2)
                .filter(transport -> transport.ordinal() == type)
                .map(transport -> new Address(index, gid, transport));
    }

    private static List<InetAddress> ipAddressesOf(byte[] mac) {
        try {
            List<InetAddress> addresses = new ArrayList<>();
            for (NetworkInterface candidate :
                    NetworkInterface.networkInterfaces().toList()) {
                if (Arrays.equals(candidate.getHardwareAddress(), mac)) {
                    candidate.inetAddresses().forEach(addresses::add);
                }
            }
            return addresses;
        } catch (SocketException e) {
            throw new VerbsException("Listing the network interfaces", ENODEV, e.toString());
        }
    }

    @Override
    public void close() {
        verbs.closeDevice.call(struct.address());
    }
}
