package io.reverbs.samples;

import io.reverbs.samples.demo.DemoCommand;
import io.reverbs.samples.doctor.Doctor;
import io.reverbs.samples.hello.Hello;
import io.reverbs.samples.parameters.ParameterTable;
import io.reverbs.samples.pingpong.PingpongCommand;
import io.reverbs.samples.rping.RpingCommand;
import io.reverbs.samples.store.cli.GetCommand;
import io.reverbs.samples.store.cli.ListCommand;
import io.reverbs.samples.store.cli.NodeCommand;
import io.reverbs.samples.store.cli.PutCommand;
import io.reverbs.samples.store.cli.StatusCommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Unmatched;

/** The {@code reverbs} command. A subcommand fails by throwing: the user sees its message, and the status is 1. */
@Command(
        name = "reverbs",
        description = "Samples and tools of Reverbs, an RDMA session engine for Apache Pekko.",
        synopsisSubcommandLabel = "COMMAND",
        footer = "%n'reverbs COMMAND --help' explains a command.",
        subcommands = {
            DemoCommand.class,
            NodeCommand.class,
            PutCommand.class,
            GetCommand.class,
            ListCommand.class,
            StatusCommand.class,
            Hello.class,
            ParameterTable.class,
            Doctor.class,
            RpingCommand.class,
            PingpongCommand.class,
            Main.Bench.class,
            Main.Simulate.class,
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Log diagnostics, and show stack traces.")
    boolean debug;

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    public static CommandLine commandLine() {
        Main main = new Main();
        return new CommandLine(main)
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A file may well be called "@home".
                .setExpandAtFiles(false)
                .setExecutionStrategy(main::execute)
                .setExecutionExceptionHandler((failure, command, _) -> main.report(failure, command))
                .setParameterExceptionHandler((misuse, _) -> {
                    CommandLine command = misuse.getCommandLine();
                    String name = command.getCommandSpec().qualifiedName();
                    command.getErr().printf("reverbs: %s (see '%s --help')%n", misuse.getMessage(), name);
                    return CommandLine.ExitCode.USAGE;
                });
    }

    private int execute(ParseResult parsed) {
        if (debug) {
            Logs.debug();
        }
        if (!parsed.hasSubcommand() && !help) {
            CommandLine command = parsed.commandSpec().commandLine();
            command.usage(command.getErr());
            return CommandLine.ExitCode.USAGE;
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    private int report(Exception failure, CommandLine command) {
        if (debug) {
            failure.printStackTrace(command.getErr());
        }
        command.getErr().println("reverbs: " + Failures.describe(failure));
        return CommandLine.ExitCode.SOFTWARE;
    }

    /** A command of another module. It is here for the help text: a checkout's launcher starts the real one. */
    abstract static class InCheckout implements Runnable {
        @Unmatched
        List<String> arguments = new ArrayList<>();

        @Override
        public void run() {
            throw new IllegalStateException("this command runs from a checkout, as the first word after ./reverbs");
        }
    }

    @Command(name = "bench", description = "Measure Reverbs beside other transports (in a checkout).")
    static final class Bench extends InCheckout {}

    @Command(name = "simulate", description = "Run sessions through seeded faults on virtual time (in a checkout).")
    static final class Simulate extends InCheckout {}
}
