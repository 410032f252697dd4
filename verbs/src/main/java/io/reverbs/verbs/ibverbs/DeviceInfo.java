package io.reverbs.verbs.ibverbs;

import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.Gid;
import java.net.InetAddress;
import java.util.List;

/** A device's ports and GID tables at one moment. */
public record DeviceInfo(String name, Capabilities capabilities, List<Port> ports) {
    /** The protocol that an address speaks. The first three ordinals are those of {@code ibv_gid_type}. */
    public enum Transport {
        INFINIBAND("InfiniBand"),
        ROCE_V1("RoCE v1"),
        ROCE_V2("RoCE v2"),
        IWARP("iWARP");

        private final String label;

        Transport(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /**
     * One port.
     *
     * @param mtu the active MTU, in bytes
     * @param needsGlobalRoute whether InfiniBand packets need a global header even inside the subnet
     */
    public record Port(
            int number, boolean active, int mtu, int lid, boolean needsGlobalRoute, List<Address> addresses) {}

    /** An entry of a GID table. On iWARP, whose table holds only a MAC, it is an IP address of that interface. */
    public record Address(int index, Gid gid, Transport transport) {
        /** Whether it reaches beyond its own link. InfiniBand does so by LID, whatever its GID. */
        public boolean isRoutable() {
            InetAddress ip = gid.toInetAddress();
            return transport == Transport.INFINIBAND || !(ip.isLinkLocalAddress() || ip.isLoopbackAddress());
        }
    }
}
