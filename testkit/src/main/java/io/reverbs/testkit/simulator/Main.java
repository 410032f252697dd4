package io.reverbs.testkit.simulator;

import com.google.gson.JsonObject;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The simulator's command line. */
@Command(
        name = "reverbs simulate",
        description = "Runs random workloads under random faults, and checks every promise.",
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {"0:No violation", "1:A violation", "2:Bad arguments"})
public final class Main implements Callable<Integer> {
    private static final int MOST_STORIES = 3;
    /** Seeds that may be played ahead of the one being reported. */
    private static final int AHEAD = 256;

    private record Seeds(long first, long last) {
        private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:\\.\\.(\\d{1,18}))?");

        static Seeds parse(String text) {
            Matcher range = RANGE.matcher(text);
            if (range.matches()) {
                long first = Long.parseLong(range.group(1));
                long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
                if (first <= last) {
                    return new Seeds(first, last);
                }
            }
            throw new CommandLine.TypeConversionException("give one seed, or a rising range such as 1..100");
        }
    }

    @Option(names = "--seeds", paramLabel = "A..B", description = "One seed, or a range with both ends (1..100).")
    private Seeds seeds = new Seeds(1, 100);

    @Option(names = "--json", description = "Print the summary as one line of JSON.")
    private boolean json;

    @Option(names = "--verbose", description = "Print every operation, work request and completion.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final PrintWriter out;

    private Main(PrintWriter out) {
        this.out = out;
    }

    public static void main(String[] arguments) {
        LogTap.silenceLog();
        System.exit(execute(new PrintWriter(System.out, true, System.out.charset()), arguments));
    }

    static int execute(PrintWriter out, String... arguments) {
        return new CommandLine(new Main(out))
                .registerConverter(Seeds.class, Seeds::parse)
                .setOut(out)
                .execute(arguments);
    }

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        // The log must be set up before the players race to it: one that lost would get a stand-in, with no tap.
        var _ = LoggerFactory.getILoggerFactory();
        Tally total = playAll();
        out.println(json ? toJson(total) : toText(total));
        return total.violations() == 0 ? 0 : 1;
    }

    private Tally playAll() throws InterruptedException, ExecutionException {
        int threads = verbose ? 1 : Runtime.getRuntime().availableProcessors();
        Map<Thread, Player> players = new ConcurrentHashMap<>();
        ArrayDeque<Future<Player.Result>> playing = new ArrayDeque<>();
        Tally total = Tally.NONE;
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            for (long next = seeds.first; next <= seeds.last || !playing.isEmpty(); ) {
                if (next <= seeds.last && playing.size() < AHEAD) {
                    long seed = next++;
                    playing.add(pool.submit(() -> players.computeIfAbsent(Thread.currentThread(), _ -> new Player())
                            .play(seed, verbose ? out::println : null)));
                } else {
                    total = report(total, playing.remove().get());
                }
            }
        } finally {
            players.values().forEach(Player::close);
        }
        return total;
    }

    private Tally report(Tally before, Player.Result result) {
        if (result.tally().violations() > 0) {
            long seed = seeds.first + before.seeds();
            if (before.violations() < MOST_STORIES && !verbose) {
                out.println(result.story());
            }
            out.println("Seed " + seed + " fails: " + result.violation());
            out.println("  To see all of it: ./reverbs simulate --verbose --seeds " + seed);
        }
        return before.plus(result.tally());
    }

    private static String toJson(Tally total) {
        JsonObject summary = new JsonObject();
        summary.addProperty("seeds", total.seeds());
        summary.addProperty("operations", total.operations());
        summary.addProperty("rebuilds", total.rebuilds());
        summary.addProperty("unknown_outcomes", total.unknownOutcomes());
        summary.addProperty("violations", total.violations());
        summary.addProperty("trace", "%016x".formatted(total.trace()));
        return summary.toString();
    }

    private static String toText(Tally total) {
        return String.format(
                Locale.ROOT,
                "%,d seeds, %,d operations, %,d rebuilds, %,d unknown outcomes, %,d violations; trace %016x",
                total.seeds(),
                total.operations(),
                total.rebuilds(),
                total.unknownOutcomes(),
                total.violations(),
                total.trace());
    }
}
