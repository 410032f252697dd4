package io.reverbs.benchmarks;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Benchmark;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose trials, and the way back from a trial to its options. */
final class Selection {
    @Option(
            names = "--subject",
            split = ",",
            paramLabel = "S",
            completionCandidates = SubjectNames.class,
            description = "${COMPLETION-CANDIDATES}. Default: all that can run here.")
    List<String> subjects = new ArrayList<>();

    @Option(
            names = "--workload",
            split = ",",
            paramLabel = "W",
            completionCandidates = WorkloadNames.class,
            description = "${COMPLETION-CANDIDATES}.")
    List<String> workloads = new ArrayList<>();

    @Option(
            names = "--api",
            split = ",",
            paramLabel = "A",
            description = "${COMPLETION-CANDIDATES}. Default: loop, and all in a table. A peer uses its only one.")
    List<Api> apis = new ArrayList<>();

    @Option(names = "--size", paramLabel = "N", description = "Bytes in a request. Default: by workload.")
    @Nullable
    Integer size;

    @Option(names = "--depth", paramLabel = "N", description = "Requests in flight. Default: by workload.")
    @Nullable
    Integer depth;

    @Option(names = "--sessions", paramLabel = "N", description = "Sessions. Default: ${DEFAULT-VALUE}.")
    int sessions = 1;

    @Option(names = "--offered-rate", paramLabel = "N", description = "Requests a second when paced. Default: 10000.")
    @Nullable
    Integer offeredRate;

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Longest warm-up; it ends once the JIT is quiet. Default: ${DEFAULT-VALUE}.")
    double warmup = 10;

    @Option(names = "--duration", paramLabel = "SECONDS", description = "Measured time. Default: ${DEFAULT-VALUE}.")
    double duration = 2;

    @Option(
            names = "--patience",
            paramLabel = "SECONDS",
            description = "Wait for a reply before it counts as lost. Default: ${DEFAULT-VALUE}.")
    double patience = 30;

    /** Whether the options name one run rather than a table. */
    boolean single() {
        return subjects.size() == 1 && workloads.size() == 1 && apis.size() <= 1;
    }

    /** The trials that can run, subjects side by side within each workload. */
    List<Trial> trials() {
        List<Workload> chosen = workloads.isEmpty()
                ? Catalog.TABLE_WORKLOADS
                : workloads.stream().map(Catalog::workload).toList();
        List<Trial> trials = new ArrayList<>();
        for (Workload workload : chosen) {
            for (String name : subjects.isEmpty() ? Catalog.subjects().keySet() : subjects) {
                Benchmark subject = Catalog.subject(name);
                if (subject.available()) {
                    apisOf(subject).stream()
                            .map(api -> trial(name, workload, api))
                            .filter(subject::supports)
                            .forEach(trials::add);
                } else if (!subjects.isEmpty()) {
                    throw new IllegalArgumentException(name + " needs a device or library that this machine lacks");
                }
            }
        }
        if (trials.isEmpty()) {
            throw new IllegalArgumentException("no chosen subject offers this workload, API, size and session count");
        }
        return trials;
    }

    static List<String> argumentsFor(Trial trial) {
        return List.of(
                "--subject=" + trial.subject(),
                "--workload=" + trial.workload(),
                "--api=" + trial.api(),
                "--size=" + trial.size(),
                "--depth=" + trial.depth(),
                "--sessions=" + trial.sessions(),
                "--offered-rate=" + trial.offeredRate(),
                "--warmup=" + trial.timing().warmup(),
                "--duration=" + trial.timing().duration(),
                "--patience=" + trial.timing().patience());
    }

    private List<Api> apisOf(Benchmark subject) {
        List<Api> offered = subject.apis();
        if (apis.isEmpty() || offered.size() == 1) {
            return single() ? List.of(offered.getFirst()) : offered;
        }
        return offered.stream().filter(apis::contains).toList();
    }

    private Trial trial(String subject, Workload workload, Api api) {
        return new Trial(
                subject,
                workload,
                api,
                Objects.requireNonNullElse(size, workload.size()),
                Objects.requireNonNullElse(depth, workload.depth()),
                sessions,
                workload.offeredRate() == 0 ? 0 : Objects.requireNonNullElse(offeredRate, workload.offeredRate()),
                new Trial.Timing(warmup, duration, patience));
    }

    static final class SubjectNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Catalog.subjects().keySet().iterator();
        }
    }

    static final class WorkloadNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Catalog.workloads().keySet().iterator();
        }
    }
}
