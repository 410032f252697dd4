package io.reverbs.testkit.simulator;

/** What some seeds came to. The trace is a hash of their events, in the order of the seeds. */
record Tally(long seeds, long operations, long rebuilds, long unknownOutcomes, long violations, long trace) {
    static final Tally NONE = new Tally(0, 0, 0, 0, 0, 0);

    Tally plus(Tally next) {
        return new Tally(
                seeds + next.seeds,
                operations + next.operations,
                rebuilds + next.rebuilds,
                unknownOutcomes + next.unknownOutcomes,
                violations + next.violations,
                Long.rotateLeft(trace * 0x9E3779B97F4A7C15L, 31) ^ next.trace);
    }
}
