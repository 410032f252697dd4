package io.reverbs.config;

import java.net.InetAddress;
import java.util.Optional;
import java.util.OptionalInt;

/** The {@code reverbs.ibverbs} block. An empty value stands for {@code auto}; an address is an IP literal. */
public record IbverbsSettings(
        Optional<String> device,
        OptionalInt port,
        OptionalInt gidIndex,
        Optional<String> address,
        int hopLimit,
        int trafficClass,
        int flowLabel,
        int serviceLevel,
        int rdmaCmPort) {

    static IbverbsSettings read(Block block, PairingChoice pairing) {
        return new IbverbsSettings(
                block.textOrAuto("device", Block::isLabel, "a device name such as mlx5_0"),
                block.countOrAuto("port", 1, 255),
                block.countOrAuto("gid-index", 0, 255),
                block.textOrAuto("address", IbverbsSettings::isIpLiteral, "an IPv4 or IPv6 address"),
                block.count("hop-limit", 1, 255),
                block.count("traffic-class", 0, 255),
                block.count("flow-label", 0, (1 << 20) - 1),
                block.count("service-level", 0, 15),
                block.checkedIf(pairing != PairingChoice.DIRECT).count("rdma-cm-port", 0, 65535));
    }

    private static boolean isIpLiteral(String text) {
        try {
            var _ = InetAddress.ofLiteral(text);
            return true;
        } catch (IllegalArgumentException notAnAddress) {
            return false;
        }
    }
}
