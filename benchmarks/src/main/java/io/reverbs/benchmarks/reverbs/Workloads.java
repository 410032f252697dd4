package io.reverbs.benchmarks.reverbs;

import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Workload;
import java.util.List;

/** The workloads that only Reverbs has. */
public final class Workloads {
    /** A message, until the peer's session has it. */
    public static final Workload MESSAGE = new Workload("message", 64, 256, 127, 0, Figure.OPERATIONS);

    public static final Workload READ = new Workload("read", 128 * 1024, 16, 1, 0, Figure.BANDWIDTH);
    public static final Workload WRITE = new Workload("write", 128 * 1024, 16, 1, 0, Figure.BANDWIDTH);
    public static final Workload ATOMIC = new Workload("atomic", 8, 16, 1, 0, Figure.OPERATIONS);
    /** A write and its notice. */
    public static final Workload CHAIN = new Workload("chain", 128 * 1024, 16, 1, 0, Figure.BANDWIDTH);
    /** A grant, a request that has the peer read it, and its revocation. */
    public static final Workload GRANT = new Workload("grant", 4096, 1, 1, 0, Figure.P50);
    /** A new session, one request, and a graceful close. */
    public static final Workload CONNECT = new Workload("connect", 64, 1, 1, 0, Figure.P50);
    /** From forcing a queue pair into the error state to the reply to a request on its successor. */
    public static final Workload REBUILD = new Workload("rebuild", 64, 1, 1, 0, Figure.P50);

    /** What a server pays to hold {@code --sessions} idle sessions, to open them, and to rebuild all at once. */
    public static final Workload SCALE = new Workload("scale", 64, 1, 1, 0, Figure.IDLE);

    public static final Workload PUT = new Workload("put", 16 << 20, 1, 1, 0, Figure.BANDWIDTH);
    public static final Workload GET = new Workload("get", 16 << 20, 1, 1, 0, Figure.BANDWIDTH);
    /** As {@code rate}, but addressed to the peer through an endpoint. */
    public static final Workload ENDPOINT = new Workload("endpoint", 64, 256, 127, 0, Figure.OPERATIONS);

    public static final List<Workload> ALL =
            List.of(MESSAGE, READ, WRITE, ATOMIC, CHAIN, GRANT, PUT, GET, ENDPOINT, CONNECT, REBUILD, SCALE);

    static final List<Workload> ONE_SIDED = List.of(READ, WRITE, ATOMIC, CHAIN);
    static final List<Workload> TRANSFERS = List.of(PUT, GET);
    static final List<Workload> LIFECYCLE = List.of(GRANT, CONNECT, REBUILD);

    /** Each is several steps, or has no form for a handler. */
    static final List<Workload> OFF_THE_LOOP = List.of(GRANT, CONNECT, REBUILD, PUT, GET, ENDPOINT);

    private Workloads() {}
}
