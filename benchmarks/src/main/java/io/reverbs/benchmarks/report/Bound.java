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
import java.util.function.ToDoubleFunction;

/** What a figure of Reverbs should stay under, with the handler on the loop and whatever its peers do. */
record Bound(Workload workload, int sessions, String title, ToDoubleFunction<Result> figure, double most) {
    static final List<Bound> ALL = List.of(
            tail(LATENCY),
            tail(RATE),
            tail(BULK),
            on(RATE, 1, Figure.ALLOCATION, 1),
            on(SCALE, 1000, Figure.IDLE, 2),
            on(SCALE, 1000, Figure.MEMORY, 64),
            on(SCALE, 1000, Figure.RECOVERY, 5));

    boolean appliesTo(Trial trial) {
        return trial.subject().startsWith("reverbs-")
                && trial.api() == Api.LOOP
                && trial.sessions() == sessions
                && trial.hasShapeOf(workload);
    }

    private static Bound on(Workload workload, int sessions, Figure figure, double most) {
        return new Bound(workload, sessions, figure.title(), result -> result.get(figure), most);
    }

    private static Bound tail(Workload workload) {
        return new Bound(workload, 1, "p99 / p50", result -> result.get(Figure.P99) / result.get(Figure.P50), 3);
    }
}
