package io.reverbs.benchmarks;

import io.reverbs.benchmarks.harness.Jvm;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.report.Charts;
import io.reverbs.benchmarks.report.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code reverbs bench} command. */
@Command(
        name = "reverbs bench",
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Measures transports between two local processes. Options that name more than one run make"
                + " a table of medians.")
public final class Main implements Callable<Integer> {
    @Mixin
    Selection selection = new Selection();

    @Option(names = "--rounds", paramLabel = "N", description = "Rounds. Default: 3 for a table, 1 for one run.")
    @Nullable
    Integer rounds;

    @Option(names = "--json", description = "Print a line of JSON for each result instead of Markdown.")
    boolean json;

    @Option(
            names = "--charts",
            paramLabel = "FOLDER",
            description = "Draw charts there. With no arguments in a checkout: docs/images.")
    @Nullable
    Path charts;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        var main = new Main();
        if (arguments.length == 0 && Files.exists(Path.of("docs", "performance.md"))) {
            main.charts = Path.of("docs", "images");
        }
        System.exit(new CommandLine(main)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main::explain)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        List<Trial> trials = selection.trials();
        int count = rounds != null ? rounds : trials.size() == 1 ? 1 : 3;
        if (count < 1) {
            throw new IllegalArgumentException("rounds must be at least 1");
        }
        Trial first = trials.getFirst();
        var table = new Table(trials.size() == 1 && count == 1 ? List.of(runHere(first)) : interleave(trials, count));
        if (json) {
            table.medians().forEach(result -> System.out.println(result.toJson()));
        } else {
            System.out.print(table.toMarkdown());
        }
        if (charts != null) {
            Charts.draw(table, charts);
        }
        return ExitCode.OK;
    }

    private static Result runHere(Trial trial) throws Exception {
        Watchdog.start(trial.timing());
        return Catalog.subject(trial.subject()).run(trial);
    }

    private static List<Result> interleave(List<Trial> trials, int rounds) throws IOException, InterruptedException {
        List<Result> results = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            for (Trial trial : trials) {
                Result result = runInFreshJvm(trial);
                System.err.println("round " + round + " of " + rounds + ": " + result.toJson());
                results.add(result);
            }
        }
        return results;
    }

    /** What the JIT learned from one subject must not slow the next. */
    private static Result runInFreshJvm(Trial trial) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(Selection.argumentsFor(trial));
        arguments.add("--json");
        Process process = Jvm.start(Main.class, List.of(), arguments);
        List<String> lines = process.inputReader()
                .lines()
                .filter(line -> line.startsWith("{"))
                .toList();
        if (process.waitFor() != ExitCode.OK) {
            throw new RunFailure("no result for " + String.join(" ", arguments));
        }
        return Result.fromJson(trial, lines.getLast());
    }

    private static int explain(Exception cause, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        if (!(cause instanceof RunFailure || cause instanceof IllegalArgumentException)) {
            throw cause;
        }
        command.getErr().println(command.getCommandName() + ": " + cause.getMessage());
        return cause instanceof RunFailure ? ExitCode.SOFTWARE : ExitCode.USAGE;
    }
}
