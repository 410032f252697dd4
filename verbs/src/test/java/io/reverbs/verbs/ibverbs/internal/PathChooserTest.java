package io.reverbs.verbs.ibverbs.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.DeviceInfo.Address;
import io.reverbs.verbs.ibverbs.DeviceInfo.Port;
import io.reverbs.verbs.ibverbs.DeviceInfo.Transport;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.net.InetAddress;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class PathChooserTest {
    private static final Address LINK_LOCAL = address(1, "fe80::1", Transport.ROCE_V2);
    private static final DeviceInfo ROCE = device(
            "roce0",
            port(1, false, address(0, "192.0.2.9", Transport.ROCE_V2)),
            port(
                    2,
                    true,
                    address(0, "fe80::1", Transport.ROCE_V1),
                    LINK_LOCAL,
                    address(2, "2001:db8::1", Transport.ROCE_V2),
                    address(4, "192.0.2.1", Transport.ROCE_V1),
                    address(5, "192.0.2.1", Transport.ROCE_V2)));
    private static final DeviceInfo INFINIBAND =
            device("ib0", port(1, true, address(0, "fe80::2", Transport.INFINIBAND)));
    private static final DeviceInfo UNCONFIGURED = device("bare0", port(1, true, LINK_LOCAL));

    @Test
    void prefersARoutableRoceV2AddressOnAnActivePort() {
        PathChoice choice = choose("", INFINIBAND, UNCONFIGURED, ROCE);
        assertThat(choice.reason())
                .isEqualTo("roce0 port 2, GID 5 (192.0.2.1, RoCE v2), MTU 1024:"
                        + " the first routable RoCE v2 address of an active port");
        assertThat(choice.path()).isEqualTo(new Path(Gid.of(new byte[] {(byte) 192, 0, 2, 1}), 7, 1024));
    }

    @Test
    void takesIpv6WhereThereIsNoIpv4() {
        DeviceInfo device = device("v6", port(1, true, LINK_LOCAL, address(3, "2001:db8::1", Transport.ROCE_V2)));
        assertThat(choose("", device).address().index()).isEqualTo(3);
    }

    @Test
    void prefersInfinibandToRoceWithoutAnAddress() {
        assertThat(choose("", UNCONFIGURED, INFINIBAND).reason()).contains("ib0", "by LID 7");
    }

    @Test
    void takesALinkLocalAddressLastAndOnlyIfAllowed() {
        assertThat(choose("", UNCONFIGURED).reason()).contains("same link");
        expectFailure(() -> PathChooser.choose(settings(""), List.of(UNCONFIGURED), false), Step.GID, "IP address");
    }

    @Test
    void eachSettingNarrowsTheChoice() {
        assertThat(choose("device = ib0", ROCE, INFINIBAND).device()).isEqualTo("ib0");
        assertThat(choose("port = 1", ROCE, INFINIBAND).device()).isEqualTo("ib0");
        assertThat(choose("gid-index = 1", ROCE).address()).isEqualTo(LINK_LOCAL);
        assertThat(choose("address = \"2001:db8::1\"", INFINIBAND, ROCE)
                        .address()
                        .index())
                .isEqualTo(2);
        assertThat(choose("address = \"192.0.2.1\"", ROCE).address().index()).isEqualTo(5);
    }

    @Test
    void eachFailureNamesItsStepAndWhatThereIs() {
        expectFailure(() -> choose("device = mlx5_9", ROCE), Step.SETTING, "mlx5_9", "roce0 port 2");
        expectFailure(() -> choose("port = 3", ROCE), Step.SETTING, "port = 3");
        expectFailure(() -> choose("port = 1", ROCE), Step.PORT, "roce0 port 1", "cable");
        expectFailure(() -> choose("gid-index = 3", ROCE), Step.GID, "gid-index");
        expectFailure(() -> choose("", device("empty", port(1, true))), Step.GID, "empty port 1");
    }

    private static void expectFailure(ThrowingCallable choice, Step step, String... words) {
        UnavailableException failure = catchThrowableOfType(UnavailableException.class, choice);
        assertThat(failure).hasMessageContainingAll(words);
        assertThat(failure.step()).isEqualTo(step);
        assertThat(failure.meansNoDevice()).isFalse();
    }

    private static PathChoice choose(String hocon, DeviceInfo... devices) {
        return PathChooser.choose(settings(hocon), List.of(devices), true);
    }

    static IbverbsSettings settings(String hocon) {
        return ReverbsSettings.defaults()
                .withOverrides("ibverbs {" + hocon + "}")
                .ibverbs();
    }

    private static DeviceInfo device(String name, Port... ports) {
        return new DeviceInfo(name, new Capabilities(1, 1, 1, true, true, true, false), List.of(ports));
    }

    private static Port port(int number, boolean active, Address... addresses) {
        return new Port(number, active, 1024, 7, false, List.of(addresses));
    }

    private static Address address(int index, String ip, Transport transport) {
        return new Address(index, Gid.of(InetAddress.ofLiteral(ip).getAddress()), transport);
    }
}
