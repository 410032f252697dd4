package io.reverbs.benchmarks.harness;

/**
 * Everything that decides one run. Both processes get the same one.
 *
 * @param depth operations in flight in each session, at most
 * @param offeredRate operations a second in each session, or 0 to send whenever the window has room
 */
public record Trial(
        String subject, Workload workload, Api api, int size, int depth, int sessions, int offeredRate, Timing timing) {
    private static final int MAX_BYTES_IN_FLIGHT = 1 << 30;
    private static final int MAX_DEPTH = 1 << 16;

    public Trial {
        require(size >= 1, "size must be at least 1");
        require(depth >= 1 && depth <= MAX_DEPTH, "depth must be from 1 to " + MAX_DEPTH);
        require((long) size * depth <= MAX_BYTES_IN_FLIGHT, "size times depth must be at most 1 GiB");
        require(sessions >= 1, "sessions must be at least 1");
        require(
                workload.offeredRate() > 0 ? offeredRate > 0 : offeredRate == 0,
                "an offered rate must be positive, and applies only to a paced workload");
    }

    /** Whether it is that workload, at its own size and depth. */
    public boolean hasShapeOf(Workload other) {
        return workload.equals(other) && size == other.size() && depth == other.depth();
    }

    /**
     * The lengths of a run's phases, in seconds.
     *
     * @param warmup the longest warm-up; it ends sooner once the JIT compilers of both processes are quiet
     * @param patience how long the first and the last reply may take before they count as lost
     */
    public record Timing(double warmup, double duration, double patience) {
        private static final int MAX_SECONDS = 3600;

        public Timing {
            require(warmup >= 0 && warmup <= MAX_SECONDS, "warm-up must be from 0 to 3600 seconds");
            require(duration > 0 && duration <= MAX_SECONDS, "duration must be above 0 and at most 3600 seconds");
            require(patience > 0 && patience <= MAX_SECONDS, "patience must be above 0 and at most 3600 seconds");
        }
    }

    private static void require(boolean condition, String rule) {
        if (!condition) {
            throw new IllegalArgumentException(rule);
        }
    }
}
