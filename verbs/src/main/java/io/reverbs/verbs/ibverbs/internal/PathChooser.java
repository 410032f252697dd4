package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.ENETDOWN;
import static io.reverbs.verbs.VerbsException.ENODEV;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.DeviceInfo.Address;
import io.reverbs.verbs.ibverbs.DeviceInfo.Port;
import io.reverbs.verbs.ibverbs.DeviceInfo.Transport;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses a device, a port and a GID: a pure function of the settings and the tables. */
final class PathChooser {
    private static final String CALL = "Choosing an RDMA port";
    /** An address vector has one byte for the index. */
    private static final int MAX_GID_INDEX = 255;

    private static final List<Transport> PREFERRED =
            List.of(Transport.ROCE_V2, Transport.INFINIBAND, Transport.IWARP, Transport.ROCE_V1);
    private static final Comparator<Address> BEST_FIRST = Comparator.comparing((Address a) -> !a.isRoutable())
            .thenComparingInt(a -> PREFERRED.indexOf(a.transport()))
            .thenComparing(a -> a.gid().toInetAddress() instanceof Inet6Address);

    private record Site(String device, Port port) {
        @Override
        public String toString() {
            return device + " port " + port.number();
        }
    }

    private record Candidate(Site site, Address address) {}

    private PathChooser() {}

    /** @param linkLocal whether an address that does not route will do, if there is no other */
    static PathChoice choose(IbverbsSettings settings, List<DeviceInfo> devices, boolean linkLocal) {
        List<Site> active = active(sites(settings, devices));
        Optional<Gid> wanted =
                settings.address().map(ip -> Gid.of(InetAddress.ofLiteral(ip).getAddress()));
        boolean pinned = wanted.isPresent() || settings.gidIndex().isPresent();
        Candidate best = active.stream()
                .flatMap(site -> site.port().addresses().stream()
                        .filter(a -> a.index() <= MAX_GID_INDEX)
                        .filter(a -> a.index() == settings.gidIndex().orElse(a.index()))
                        .filter(a -> wanted.map(a.gid()::equals).orElse(true))
                        .filter(a -> linkLocal || pinned || a.isRoutable())
                        .map(a -> new Candidate(site, a)))
                .min(Comparator.comparing(Candidate::address, BEST_FIRST))
                .orElseThrow(() -> noGid(active, pinned));
        Address address = best.address();
        String reason = "%s, GID %d (%s, %s), MTU %d: %s"
                .formatted(
                        best.site(),
                        address.index(),
                        address.gid(),
                        address.transport(),
                        best.site().port().mtu(),
                        pinned ? "the settings name this address" : grounds(best));
        return new PathChoice(best.site().device(), best.site().port(), address, reason);
    }

    private static List<Site> sites(IbverbsSettings settings, List<DeviceInfo> devices) {
        List<Site> all = devices.stream()
                .flatMap(device -> device.ports().stream().map(port -> new Site(device.name(), port)))
                .toList();
        List<Site> named = all.stream()
                .filter(site -> settings.device().map(site.device()::equals).orElse(true))
                .filter(site -> settings.port().stream()
                        .allMatch(port -> port == site.port().number()))
                .toList();
        if (named.isEmpty()) {
            throw new UnavailableException(
                    Step.SETTING,
                    CALL,
                    ENODEV,
                    "reverbs.ibverbs.device = %s and port = %s match none of %s"
                            .formatted(
                                    settings.device().orElse("auto"),
                                    settings.port().isPresent()
                                            ? settings.port().getAsInt()
                                            : "auto",
                                    all));
        }
        return named;
    }

    private static List<Site> active(List<Site> sites) {
        List<Site> active = sites.stream().filter(site -> site.port().active()).toList();
        if (active.isEmpty()) {
            throw new UnavailableException(
                    Step.PORT,
                    CALL,
                    ENETDOWN,
                    "none of " + sites + " is active; check the cable and 'ip link', or InfiniBand's subnet manager");
        }
        return active;
    }

    private static UnavailableException noGid(List<Site> active, boolean pinned) {
        String detail = pinned
                ? "no GID of " + active + " matches reverbs.ibverbs.address and gid-index; 'ibv_devinfo -v' lists them"
                : "none of " + active + " has a usable GID; give its network interface an IP address";
        return new UnavailableException(Step.GID, CALL, Abi.EADDRNOTAVAIL, detail);
    }

    private static String grounds(Candidate best) {
        Address address = best.address();
        if (address.transport() == Transport.INFINIBAND) {
            return "the first active InfiniBand port, addressed by LID "
                    + best.site().port().lid();
        }
        return address.isRoutable()
                ? "the first routable " + address.transport() + " address of an active port"
                : "no active port has a routable address, so peers must be on the same link";
    }
}
