package io.reverbs.benchmarks.peers;

import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** rdma-core's ping-pong, waiting for events: the C round trip where there is one processor. It gives only a mean. */
public final class RcPingpong extends VerbsTool {
    private static final Pattern MEAN_MICROS = Pattern.compile("[\\d.]+(?= usec/iter)");

    @Override
    public boolean supports(Trial trial) {
        return trial.workload().equals(Workload.LATENCY) && trial.depth() == 1 && trial.sessions() == 1;
    }

    @Override
    List<String> command(Trial trial) {
        return List.of("ibv_rc_pingpong", "--events", "--gid-idx=1", "--iters=" + LATENCY_ITERATIONS);
    }

    @Override
    Pattern summary() {
        return MEAN_MICROS;
    }

    @Override
    Map<String, Double> figures(Trial trial, String meanMicros) {
        return Map.of(Figure.OPERATIONS.key(), 1e6 / Double.parseDouble(meanMicros));
    }
}
