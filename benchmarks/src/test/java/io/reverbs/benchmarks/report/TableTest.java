package io.reverbs.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void holdsMediansToTheTargetsWhoseSubjectsRan() {
        var table = new Table(List.of(
                result("reverbs-tcp", Workload.LATENCY, 90),
                result("reverbs-tcp", Workload.LATENCY, 10),
                result("reverbs-tcp", Workload.LATENCY, 12),
                result("netty", Workload.LATENCY, 48),
                result("reverbs-tcp", Workload.RATE, 300),
                result("netty", Workload.RATE, 200)));

        assertThat(table.toMarkdown())
                .contains("| reverbs-tcp (loop) | latency | netty | 4 | 3 | yes |")
                .contains("| reverbs-tcp (loop) | rate | netty | 1.5 | 2 | no |")
                .doesNotContain("artery");
    }

    @Test
    void holdsReverbsToItsBoundsAtAWorkloadsOwnShapeOnly() {
        var table = new Table(List.of(
                result("reverbs-tcp", Workload.LATENCY, 10),
                result("reverbs-shm", Workload.LATENCY, 20),
                result("reverbs-ibverbs", Workload.LATENCY, 65, 10)));

        assertThat(table.toMarkdown())
                .contains("| reverbs-tcp (loop) | latency | p99 / p50 | 4 | 3 | no |")
                .contains("| reverbs-shm (loop) | latency | p99 / p50 | 2 | 3 | yes |")
                .contains("### latency: 65 B")
                .doesNotContain("| reverbs-ibverbs (loop) | latency |");
    }

    private static Result result(String subject, Workload workload, double figure) {
        return result(subject, workload, workload.size(), figure);
    }

    private static Result result(String subject, Workload workload, int size, double figure) {
        var trial = new Trial(subject, workload, Api.LOOP, size, workload.depth(), 1, 0, new Trial.Timing(1, 1, 1));
        return new Result(
                trial, Map.of("p50_us", figure, "p99_us", 40.0, "ops_per_s", figure, "alloc_bytes_per_op", 0.0));
    }
}
