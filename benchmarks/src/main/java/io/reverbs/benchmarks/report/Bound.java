package io.reverbs.benchmarks.report;

import static io.reverbs.benchmarks.harness.Workload.BULK;
import static io.reverbs.benchmarks.harness.Workload.LATENCY;
import static io.reverbs.benchmarks.harness.Workload.RATE;
import static io.reverbs.benchmarks.reverbs.Workloads.SCALE;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import java.util.Optional;

/** What a figure of Reverbs should stay under, with the handler on the loop and whatever its peers do. */
record Bound(Workload workload, int sessions, String title, Reading figure, double most) {
    /** Takes a figure from a result. It is empty if it needs another that the table lacks. */
    interface Reading {
        Optional<Double> apply(Result result, List<Result> table);
    }

    static final List<Bound> ALL = List.of(
            tail(LATENCY),
            tail(RATE),
            tail(BULK),
            on(RATE, 1, Figure.ALLOCATION, 1),
            on(SCALE, 1000, Figure.IDLE, 2),
            on(SCALE, 1000, Figure.MEMORY, 64),
            on(SCALE, 1000, Figure.RECOVERY, 5),
            growth(Figure.OPENING, 10),
            growth(Figure.RECOVERY, 10),
            growth(Figure.MEMORY, 1));

    boolean appliesTo(Trial trial) {
        return trial.subject().startsWith("reverbs-")
                && trial.api() == Api.LOOP
                && trial.sessions() == sessions
                && trial.hasShapeOf(workload);
    }

    private static Bound on(Workload workload, int sessions, Figure figure, double most) {
        return new Bound(workload, sessions, figure.title(), (result, _) -> Optional.of(result.get(figure)), most);
    }

    private static Bound tail(Workload workload) {
        return new Bound(
                workload,
                1,
                "p99 / p50",
                (result, _) -> Optional.of(result.get(Figure.P99) / result.get(Figure.P50)),
                3);
    }

    /** From 100 sessions to 1,000, where linear growth gives that factor. Half as much again passes as noise. */
    private static Bound growth(Figure figure, double linear) {
        Reading factor = (result, table) -> table.stream()
                .filter(other -> other.trial().hasShapeOf(SCALE)
                        && other.trial().sessions() == 100
                        && other.trial().subject().equals(result.trial().subject()))
                .findFirst()
                .map(hundred -> result.get(figure) / hundred.get(figure));
        return new Bound(SCALE, 1000, figure.title() + ", times that of 100 sessions", factor, 1.5 * linear);
    }
}
