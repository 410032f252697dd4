package io.reverbs.benchmarks.harness;

import java.util.List;

/**
 * A kind of traffic, with its default shape.
 *
 * @param timeEvery one operation in this many is timed; a prime keeps the samples out of step with batches
 * @param offeredRate operations a second in each session, or 0 to send whenever the window has room
 * @param headline the figure by which subjects are compared
 */
public record Workload(String name, int size, int depth, int timeEvery, int offeredRate, Figure headline) {
    public static final Workload LATENCY = new Workload("latency", 64, 1, 1, 0, Figure.P50);
    public static final Workload RATE = new Workload("rate", 64, 256, 127, 0, Figure.OPERATIONS);
    public static final Workload BULK = new Workload("bulk", 128 * 1024, 16, 1, 0, Figure.BANDWIDTH);
    public static final Workload PACED = new Workload("paced", 64, 256, 1, 10_000, Figure.P50);

    /** The workloads in which each request gets one reply. */
    public static final List<Workload> REQUEST_REPLY = List.of(LATENCY, RATE, BULK, PACED);

    @Override
    public String toString() {
        return name;
    }
}
