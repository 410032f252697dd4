package io.reverbs.benchmarks.harness;

import java.util.List;

/** Anything that can be measured. Transports on the JVM implement {@link Subject}. */
public interface Benchmark {
    /** The APIs that it offers, the default first. */
    default List<Api> apis() {
        return List.of(Api.LOOP);
    }

    default boolean supports(Trial trial) {
        return Workload.REQUEST_REPLY.contains(trial.workload()) && trial.sessions() == 1;
    }

    /** Whether this machine has what it needs. The table leaves out what cannot run. */
    default boolean available() {
        return true;
    }

    Result run(Trial trial) throws Exception;
}
