package io.reverbs.verbs.ibverbs;

import io.reverbs.verbs.Path;

/**
 * The device, port and address to use.
 *
 * @param reason the choice and its grounds, as a sentence
 */
public record PathChoice(String device, DeviceInfo.Port port, DeviceInfo.Address address, String reason) {
    public Path path() {
        return new Path(address.gid(), port.lid(), port.mtu());
    }
}
