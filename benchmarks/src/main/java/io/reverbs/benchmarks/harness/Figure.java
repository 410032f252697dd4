package io.reverbs.benchmarks.harness;

/** The figures that have a title. A subject may report others by their keys. */
public enum Figure {
    P50("p50_us", "p50, µs"),
    P99("p99_us", "p99, µs"),
    OPERATIONS("ops_per_s", "operations/s"),
    BANDWIDTH("mb_per_s", "MB/s"),
    CORES("cpu_cores", "cores"),
    CPU("cpu_ns_per_op", "CPU ns/op"),
    ALLOCATION("alloc_bytes_per_op", "allocated B/op"),
    IDLE("idle_percent_of_core", "idle, % of a core"),
    MEMORY("kib_per_session", "KiB a session"),
    OPENING("open_s", "opening all, s"),
    RECOVERY("recover_s", "rebuilding all, s");

    private final String key;
    private final String title;

    Figure(String key, String title) {
        this.key = key;
        this.title = title;
    }

    /** The name in JSON. */
    public String key() {
        return key;
    }

    public String title() {
        return title;
    }

    /** How many times better the first value is than the second. */
    public double advantage(double ours, double theirs) {
        return this == OPERATIONS || this == BANDWIDTH ? ours / theirs : theirs / ours;
    }
}
