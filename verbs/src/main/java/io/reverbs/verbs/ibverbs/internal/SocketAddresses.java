package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.verbs.ibverbs.internal.Abi.SockaddrIn;
import io.reverbs.verbs.ibverbs.internal.Abi.SockaddrIn6;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Socket addresses to and from their C form. */
final class SocketAddresses {
    private SocketAddresses() {}

    static Struct write(Arena arena, InetSocketAddress address) {
        Struct struct = Struct.allocate(arena, SockaddrIn6.BYTES);
        InetAddress ip = address.getAddress();
        struct.u16(SockaddrIn.SIN_PORT, Short.reverseBytes((short) address.getPort()));
        if (ip instanceof Inet6Address ipv6) {
            struct.u16(SockaddrIn.SIN_FAMILY, Abi.AF_INET6);
            struct.bytes(SockaddrIn6.SIN6_ADDR, ip.getAddress());
            struct.i32(SockaddrIn6.SIN6_SCOPE_ID, ipv6.getScopeId());
        } else {
            struct.u16(SockaddrIn.SIN_FAMILY, Abi.AF_INET);
            struct.bytes(SockaddrIn.SIN_ADDR, ip.getAddress());
        }
        return struct;
    }

    static InetSocketAddress read(Struct struct) {
        int port = Short.toUnsignedInt(Short.reverseBytes((short) struct.u16(SockaddrIn.SIN_PORT)));
        try {
            return new InetSocketAddress(ip(struct), port);
        } catch (UnknownHostException e) {
            throw new AssertionError("4 or 16 bytes are an address", e);
        }
    }

    private static InetAddress ip(Struct struct) throws UnknownHostException {
        if (struct.u16(SockaddrIn.SIN_FAMILY) != Abi.AF_INET6) {
            return InetAddress.getByAddress(struct.bytes(SockaddrIn.SIN_ADDR, 4));
        }
        byte[] bytes = struct.bytes(SockaddrIn6.SIN6_ADDR, 16);
        int scope = struct.i32(SockaddrIn6.SIN6_SCOPE_ID);
        return scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
    }
}
