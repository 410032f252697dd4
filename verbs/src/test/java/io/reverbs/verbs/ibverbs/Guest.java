package io.reverbs.verbs.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.contract.OnSoftRoce;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The Soft-RoCE guest that an {@link OnSoftRoce} test runs in. */
public final class Guest {
    private Guest() {}

    /** The address of the guest's own device. */
    public static InetAddress address() {
        return InetAddress.ofLiteral(System.getenv("SOFTROCE_ADDRESS"));
    }

    public static IbverbsProvider provider() {
        return provider("rxe0");
    }

    public static IbverbsProvider provider(String device) {
        return new IbverbsProvider(
                ReverbsSettings.defaults().with("ibverbs.device", device).ibverbs());
    }

    /** Runs a command whose words are separated by spaces. */
    public static String run(String command) {
        return run(List.of(command.split(" ")));
    }

    /** Returns the output of a command, which must succeed. */
    public static String run(List<String> command) {
        List<String> words = new ArrayList<>(List.of("env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"));
        words.addAll(command);
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Another device, on a network interface of its own that leads nowhere. Both have the given name. */
    public record ExtraDevice(String name, InetAddress address) implements AutoCloseable {
        /** The type is {@code rxe} or {@code siw}. */
        public static ExtraDevice add(String name, String type, String ip) {
            InetAddress address = InetAddress.ofLiteral(ip);
            run("ip link add " + name + " type dummy");
            run("ip address add " + ip + (address instanceof Inet6Address ? "/64 nodad" : "/24") + " dev " + name);
            run("ip link set " + name + " up");
            run("rdma link add " + name + " type " + type + " netdev " + name);
            return new ExtraDevice(name, address);
        }

        /** Only retires it: deleting would wait for librdmacm, which keeps a device open until the process ends. */
        @Override
        public void close() {
            run("ip address flush dev " + name);
            run("ip link set " + name + " down");
        }
    }
}
