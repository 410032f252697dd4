package io.reverbs.verbs.cm;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where and how to connect.
 *
 * @param source the local address, and with it the device; null lets the routing table choose
 * @param timeout from the call to the established connection
 * @param earlyReceives receives that may wait for the queue pair
 * @param maxSegments the scatter limit of each of those
 */
public record ConnectSpec(
        InetSocketAddress destination,
        @Nullable InetAddress source,
        PrivateData privateData,
        Duration timeout,
        int earlyReceives,
        int maxSegments) {

    public ConnectSpec {
        if (destination.isUnresolved()) {
            throw new IllegalArgumentException("The destination " + destination + " has no IP address");
        }
        if (source != null
                && source.getAddress().length != destination.getAddress().getAddress().length) {
            throw new IllegalArgumentException(
                    "The source " + source + " and " + destination + " differ in IP version");
        }
        privateData.requireAtMost(ConnectionManager.MAX_CONNECT_DATA);
        if (!timeout.isPositive() || earlyReceives < 0 || maxSegments < 1) {
            throw new IllegalArgumentException(
                    "The timeout and the scatter limit must be positive, and the receive count not negative");
        }
    }

    /** From any source, with no private data, and room for 16 early receives of one segment each. */
    public static ConnectSpec to(InetSocketAddress destination, Duration timeout) {
        return new ConnectSpec(destination, null, PrivateData.NONE, timeout, 16, 1);
    }

    public ConnectSpec withSource(InetAddress address) {
        return new ConnectSpec(destination, address, privateData, timeout, earlyReceives, maxSegments);
    }

    public ConnectSpec withPrivateData(PrivateData data) {
        return new ConnectSpec(destination, source, data, timeout, earlyReceives, maxSegments);
    }

    public ConnectSpec withEarlyReceives(int count, int segments) {
        return new ConnectSpec(destination, source, privateData, timeout, count, segments);
    }
}
