package io.reverbs.benchmarks.reverbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ReverbsSubjectTest {
    static List<Arguments> forms() {
        return List.of(
                arguments(Workload.BULK, Api.LOOP),
                arguments(Workloads.CHAIN, Api.FUTURE),
                arguments(Workload.BULK, Api.STREAM));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void carriesCheckedTrafficBetweenTwoProcesses(Workload workload, Api api) throws Exception {
        var trial = new Trial("reverbs-shm", workload, api, 70_001, 3, 1, 0, new Trial.Timing(0, 1, 30));

        assertThat(new ReverbsSubject.SharedMemory().run(trial).figures().get("ops_per_s"))
                .isPositive();
    }

    @Test
    void scaleOpensIdlesAndRebuildsEverySession() throws Exception {
        var trial = new Trial("reverbs-tcp", Workloads.SCALE, Api.LOOP, 64, 1, 10, 0, new Trial.Timing(0, 1, 30));

        assertThat(new ReverbsSubject.Tcp().run(trial).get(Figure.RECOVERY)).isPositive();
    }
}
