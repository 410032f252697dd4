package io.reverbs.samples.doctor;

import static io.reverbs.samples.doctor.Report.Verdict.NOTE;
import static io.reverbs.samples.doctor.Report.Verdict.OK;
import static io.reverbs.samples.doctor.Report.Verdict.PROBLEM;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.reverbs.config.IbverbsSettings;
import io.reverbs.config.InvalidSettingsException;
import io.reverbs.config.ProviderChoice;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.samples.Failures;
import io.reverbs.samples.doctor.Report.Finding;
import io.reverbs.samples.doctor.Report.Verdict;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.UnavailableException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of the doctor: the settings, then the host, then a transfer. */
final class Examination {
    private static final String SOFT = "soft";
    private static final String IBVERBS = "ibverbs";

    private final Function<IbverbsSettings, Host> inspect;
    private final Function<ReverbsSettings, String> transfer;
    private final List<Finding> findings = new ArrayList<>();

    /** @param transfer says what it has moved, or throws */
    Examination(Function<IbverbsSettings, Host> inspect, Function<ReverbsSettings, String> transfer) {
        this.inspect = inspect;
        this.transfer = transfer;
    }

    Report run(Optional<Path> file) {
        ReverbsSettings settings;
        try {
            Config given = file.map(ConfigFile::read).orElseGet(ConfigFactory::load);
            if (given.isEmpty()) {
                add(NOTE, "settings", "the file has no 'reverbs' block, so the defaults apply");
            }
            settings = ReverbsSettings.create(given);
        } catch (InvalidSettingsException invalid) {
            invalid.problems().forEach(problem -> add(PROBLEM, "settings", problem));
            return report(null, null);
        } catch (IllegalArgumentException unreadable) {
            add(PROBLEM, "settings", Failures.describe(unreadable));
            return report(null, null);
        }
        add(OK, "settings", file.map(path -> path + " is valid").orElse("the defaults, with any system properties"));
        Host host = inspect.apply(settings.ibverbs());
        describe(host);
        return choose(settings, host, file.isPresent());
    }

    private void describe(Host host) {
        add(OK, "JDK", Runtime.version() + " in " + System.getProperty("java.home"));
        if (host.nativeAccess()) {
            add(OK, "native access", "enabled");
        } else {
            add(NOTE, "native access", "not enabled; start the JVM with --enable-native-access=ALL-UNNAMED");
        }
        host.libraries()
                .forEach(library -> library.problem()
                        .ifPresentOrElse(
                                problem -> add(NOTE, "library", Failures.describe(problem)),
                                () -> add(OK, "library", library.name())));
        host.survey().devices().forEach(this::describe);
        host.lockedMemoryLimit()
                .ifPresentOrElse(
                        limit -> add(
                                host.survey().devices().isEmpty() ? OK : NOTE,
                                "locked memory",
                                limit / 1024 + " KiB, which bounds the pool on an RDMA device;"
                                        + " raise it with 'ulimit -l' or LimitMEMLOCK"),
                        () -> add(OK, "locked memory", "unlimited"));
    }

    private void describe(DeviceInfo device) {
        Capabilities can = device.capabilities();
        add(
                OK,
                "device",
                "%s: shared receive queues %s, memory windows %s, atomics %s"
                        .formatted(
                                device.name(), yes(can.sharedReceiveQueues()), yes(can.windows()), yes(can.atomics())));
        for (DeviceInfo.Port port : device.ports()) {
            String name = device.name() + " port " + port.number();
            add(
                    port.active() ? OK : NOTE,
                    "port",
                    name + (port.active() ? ": active" : ": down") + ", MTU " + port.mtu());
            port.addresses()
                    .forEach(address -> add(
                            OK,
                            "GID",
                            "%s, index %d: %s, %s"
                                    .formatted(name, address.index(), address.gid(), address.transport())));
        }
    }

    private Report choose(ReverbsSettings settings, Host host, boolean fromFile) {
        if (settings.provider() == ProviderChoice.SOFT) {
            return useSoft(settings, "as reverbs.provider says");
        }
        if (host.survey().choice().isPresent()) {
            return useDevice(settings, host, host.survey().choice().get());
        }
        UnavailableException problem = host.survey().problem().orElseThrow();
        String why = Failures.describe(problem);
        if (problem.meansNoDevice() && settings.provider() == ProviderChoice.AUTO) {
            if (!host.kernelDevices().isEmpty()) {
                add(PROBLEM, "device", "the kernel has " + host.kernelDevices() + ", which cannot be used. " + why);
            }
            return useSoft(settings, "as no RDMA device was found. " + why);
        }
        if (fromFile && suitsAnotherHost(settings.ibverbs(), problem)) {
            add(NOTE, "provider", "ibverbs, on the host that this file is meant for. It would not start here. " + why);
        } else {
            add(PROBLEM, "provider", "ibverbs, which would not start. " + why);
        }
        return report(IBVERBS, null);
    }

    private static boolean suitsAnotherHost(IbverbsSettings settings, UnavailableException problem) {
        boolean namesGid = settings.address().isPresent() || settings.gidIndex().isPresent();
        return problem.meansNoDevice()
                || problem.step() == UnavailableException.Step.SETTING
                || (problem.step() == UnavailableException.Step.GID && namesGid);
    }

    private Report useSoft(ReverbsSettings settings, String why) {
        add(OK, "provider", SOFT + ", " + why);
        tryTransfer(settings.withProvider(ProviderChoice.SOFT), "see that 127.0.0.1 is up and not filtered");
        return report(SOFT, null);
    }

    private Report useDevice(ReverbsSettings settings, Host host, PathChoice choice) {
        add(OK, "provider", IBVERBS + " on " + choice.reason());
        if (host.survey().devices().stream()
                .anyMatch(device -> device.name().equals(choice.device())
                        && device.capabilities().needsConnectionManager())) {
            add(NOTE, "transfer", "not tried, as iWARP would have to listen on the network; try 'rping' to a peer");
        } else {
            tryTransfer(
                    settings.withProvider(ProviderChoice.IBVERBS),
                    "if that names no remedy, try 'ibv_rc_pingpong -d %s -g %d', and see docs/rdma-hosts.md"
                            .formatted(choice.device(), choice.address().index()));
        }
        return report(IBVERBS, choice);
    }

    private void tryTransfer(ReverbsSettings settings, String remedy) {
        try {
            add(OK, "transfer", transfer.apply(settings));
        } catch (RuntimeException failure) {
            add(PROBLEM, "transfer", Failures.describe(failure) + "; " + remedy);
        }
    }

    private void add(Verdict verdict, String topic, String text) {
        findings.add(new Finding(verdict, topic, text));
    }

    private Report report(@Nullable String provider, @Nullable PathChoice choice) {
        return new Report(
                findings.stream().noneMatch(finding -> finding.verdict() == PROBLEM),
                provider,
                choice == null ? null : choice.device(),
                choice == null ? null : choice.address().gid().toString(),
                List.copyOf(findings));
    }

    private static String yes(boolean can) {
        return can ? "yes" : "no";
    }
}
