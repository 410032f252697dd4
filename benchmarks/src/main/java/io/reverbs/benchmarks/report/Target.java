package io.reverbs.benchmarks.report;

import static io.reverbs.benchmarks.harness.Workload.BULK;
import static io.reverbs.benchmarks.harness.Workload.LATENCY;
import static io.reverbs.benchmarks.harness.Workload.RATE;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Workload;
import io.reverbs.benchmarks.reverbs.Workloads;
import java.util.List;

/**
 * How Reverbs should stand to a peer in one figure, by default the workload's headline.
 *
 * @param advantage how many times better it should be at least; below 1, how close it should come
 */
record Target(String subject, Api api, Workload workload, String peer, double advantage, Figure figure) {
    static final List<Target> ALL = List.of(
            new Target("reverbs-tcp", Api.LOOP, LATENCY, "netty", 3),
            new Target("reverbs-tcp", Api.LOOP, LATENCY, "artery", 10),
            new Target("reverbs-tcp", Api.LOOP, LATENCY, "tcp-floor", 1 / 1.3),
            new Target("reverbs-tcp", Api.LOOP, RATE, "netty", 2),
            new Target("reverbs-tcp", Api.LOOP, RATE, "artery", 30),
            new Target("reverbs-tcp", Api.LOOP, BULK, "netty", 1),
            new Target("reverbs-tcp", Api.LOOP, BULK, "artery", 5),
            new Target("reverbs-tcp", Api.FUTURE, LATENCY, "artery", 2),
            new Target("reverbs-tcp", Api.FUTURE, RATE, "artery", 8),
            new Target("reverbs-tcp", Api.FUTURE, BULK, "artery", 3),
            new Target("reverbs-tcp", Api.ACTOR, LATENCY, "artery", 2),
            new Target("reverbs-tcp", Api.ACTOR, RATE, "artery", 8),
            new Target("reverbs-tcp", Api.ACTOR, BULK, "artery", 3),
            new Target("reverbs-tcp", Api.STREAM, LATENCY, "pekko-tcp", 3),
            new Target("reverbs-tcp", Api.STREAM, RATE, "pekko-tcp", 3),
            new Target("reverbs-tcp", Api.STREAM, BULK, "pekko-tcp", 2),
            new Target("reverbs-shm", Api.LOOP, LATENCY, "aeron-ipc", 1 / 2.5),
            new Target("reverbs-shm", Api.LOOP, RATE, "aeron-ipc", 1),
            new Target("reverbs-shm", Api.LOOP, BULK, "aeron-ipc", 1),
            new Target("reverbs-ibverbs", Api.LOOP, LATENCY, "perftest-send", 1 / 1.5),
            new Target("reverbs-ibverbs", Api.LOOP, LATENCY, "rc-pingpong", 1 / 1.5, Figure.OPERATIONS),
            new Target("reverbs-ibverbs", Api.LOOP, RATE, "perftest-send", 2),
            new Target("reverbs-ibverbs", Api.LOOP, Workloads.WRITE, "perftest-write", 0.9),
            new Target("reverbs-ibverbs", Api.LOOP, Workloads.READ, "perftest-read", 0.9));

    Target(String subject, Api api, Workload workload, String peer, double advantage) {
        this(subject, api, workload, peer, advantage, workload.headline());
    }
}
