package io.reverbs.actors.internal.pairing;

import io.reverbs.verbs.Gid;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** Finds the IP address by which rdma_cm reaches a port. */
final class PortAddress {
    private PortAddress() {}

    /** Only InfiniBand has LIDs. Elsewhere the path's GID is the address. */
    static InetAddress of(Gid gid, int lid) {
        List<InetAddress> candidates = lid == 0 ? List.of(gid.toInetAddress()) : overInfiniBand(gid);
        return candidates.stream()
                .filter(address -> !address.isLinkLocalAddress())
                .min(Comparator.comparingInt(address -> address.getAddress().length))
                .orElseThrow(() -> new IllegalStateException("Pairing through rdma_cm needs a routable IP address on"
                        + " the interface of the port " + gid + "; on InfiniBand, that is its IPoIB interface"));
    }

    /** An IPoIB interface's hardware address ends with its port's GUID, and is too long for the JDK to report. */
    private static List<InetAddress> overInfiniBand(Gid gid) {
        String guid = HexFormat.ofDelimiter(":").formatHex(gid.toBytes(), Long.BYTES, 2 * Long.BYTES);
        try {
            for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                Path hardware = Path.of("/sys/class/net", candidate.getName(), "address");
                if (Files.exists(hardware) && Files.readString(hardware).strip().endsWith(guid)) {
                    return candidate.inetAddresses().toList();
                }
            }
            return List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
