package io.reverbs.benchmarks.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Trial;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The medians of several rounds, and how they stand to the targets. */
public final class Table {
    private final List<Result> medians;

    public Table(List<Result> rounds) {
        this.medians =
                rounds.stream().collect(groupingBy(Result::trial, LinkedHashMap::new, toList())).values().stream()
                        .map(Table::median)
                        .toList();
    }

    /** One result for each trial, in the order in which they first ran. */
    public List<Result> medians() {
        return medians;
    }

    public String toMarkdown() {
        var text = new StringBuilder();
        sections().forEach(results -> text.append(section(results)));
        List<List<String>> verdicts =
                Target.ALL.stream().flatMap(target -> verdict(target).stream()).toList();
        if (!verdicts.isEmpty()) {
            text.append(markdown(
                    "Targets", List.of("subject", "workload", "against", "times better", "target", "met"), verdicts));
        }
        List<List<String>> bounds = Bound.ALL.stream()
                .flatMap(bound -> medians.stream()
                        .filter(result -> bound.appliesTo(result.trial()))
                        .flatMap(result -> verdict(bound, result).stream()))
                .toList();
        if (!bounds.isEmpty()) {
            text.append(markdown("Bounds", List.of("subject", "workload", "figure", "value", "under", "met"), bounds));
        }
        return text.toString();
    }

    /** The results of each workload and shape. */
    Collection<List<Result>> sections() {
        return medians.stream()
                .collect(groupingBy(result -> title(result.trial()), LinkedHashMap::new, toList()))
                .values();
    }

    static String label(Trial trial) {
        return label(trial.subject(), trial.api());
    }

    private static String label(String subject, Api api) {
        return subject + " (" + api + ")";
    }

    static String title(Trial trial) {
        String pace = trial.offeredRate() == 0 ? "" : ", " + trial.offeredRate() + " a second";
        String sessions = trial.sessions() == 1 ? "" : ", " + trial.sessions() + " sessions";
        return trial.workload() + ": " + trial.size() + " B, depth " + trial.depth() + pace + sessions;
    }

    /** Three significant digits, which is more than runs agree on. */
    static String rounded(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static Result median(List<Result> rounds) {
        Map<String, Double> figures = new LinkedHashMap<>();
        for (String key : rounds.getFirst().figures().keySet()) {
            double[] values = rounds.stream()
                    .flatMap(round -> Stream.ofNullable(round.figures().get(key)))
                    .mapToDouble(Double::doubleValue)
                    .sorted()
                    .toArray();
            figures.put(key, (values[(values.length - 1) / 2] + values[values.length / 2]) / 2);
        }
        return new Result(rounds.getFirst().trial(), figures);
    }

    private static String section(List<Result> results) {
        Map<String, String> titles = new LinkedHashMap<>();
        Arrays.stream(Figure.values())
                .filter(figure ->
                        results.stream().anyMatch(result -> result.figures().containsKey(figure.key())))
                .forEach(figure -> titles.put(figure.key(), figure.title()));
        results.forEach(result -> result.figures().keySet().forEach(key -> titles.putIfAbsent(key, key)));
        List<List<String>> rows = new ArrayList<>();
        for (Result result : results) {
            List<String> row = new ArrayList<>(List.of(label(result.trial())));
            for (String key : titles.keySet()) {
                Double value = result.figures().get(key);
                row.add(value == null ? "" : rounded(value));
            }
            rows.add(row);
        }
        List<String> header =
                Stream.concat(Stream.of("subject"), titles.values().stream()).toList();
        return markdown(title(results.getFirst().trial()), header, rows);
    }

    private Optional<List<String>> verdict(Target target) {
        Optional<Double> ours =
                find(target, trial -> trial.subject().equals(target.subject()) && trial.api() == target.api());
        Optional<Double> theirs = find(target, trial -> trial.subject().equals(target.peer()));
        if (ours.isEmpty() || theirs.isEmpty()) {
            return Optional.empty();
        }
        double advantage = target.figure().advantage(ours.get(), theirs.get());
        return Optional.of(List.of(
                label(target.subject(), target.api()),
                target.workload().name(),
                target.peer(),
                rounded(advantage),
                rounded(target.advantage()),
                advantage >= target.advantage() ? "yes" : "no"));
    }

    private Optional<List<String>> verdict(Bound bound, Result result) {
        return bound.figure()
                .apply(result, medians)
                .map(value -> List.of(
                        label(result.trial()),
                        bound.workload().name(),
                        bound.title(),
                        rounded(value),
                        rounded(bound.most()),
                        value < bound.most() ? "yes" : "no"));
    }

    private Optional<Double> find(Target target, Predicate<Trial> wanted) {
        return medians.stream()
                .filter(result -> result.trial().hasShapeOf(target.workload())
                        && result.trial().sessions() == 1
                        && wanted.test(result.trial()))
                .findFirst()
                .map(result -> result.figures().get(target.figure().key()));
    }

    private static String markdown(String title, List<String> header, List<List<String>> rows) {
        var text = new StringBuilder("### " + title + "\n\n");
        Stream.concat(Stream.of(header, Collections.nCopies(header.size(), "---")), rows.stream())
                .forEach(cells ->
                        text.append("| ").append(String.join(" | ", cells)).append(" |\n"));
        return text.append('\n').toString();
    }
}
