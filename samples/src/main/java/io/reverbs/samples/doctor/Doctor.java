package io.reverbs.samples.doctor;

import com.google.gson.GsonBuilder;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The command line of an {@link Examination}. */
@Command(
        name = "doctor",
        description = "Check this host and a configuration, and try a transfer over loopback.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:Healthy. So is a host with no RDMA device, and a valid file that is meant for another host.",
            "1:A setting is wrong, a device cannot be used, or the transfer failed."
        })
public final class Doctor implements Callable<Integer> {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Check the reverbs block of this file, and list all its errors. Nothing else in it is used.")
    @Nullable
    Path config;

    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public Integer call() {
        Report report = new Examination(Host::inspect, LoopbackTransfer::run).run(Optional.ofNullable(config));
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(new GsonBuilder()
                    .serializeNulls()
                    .disableHtmlEscaping()
                    .setPrettyPrinting()
                    .create()
                    .toJson(report));
        } else {
            report.findings().forEach(out::println);
            out.println(report.healthy() ? "\nHealthy." : "\nNot healthy: see each PROBLEM above.");
        }
        out.flush();
        return report.healthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
