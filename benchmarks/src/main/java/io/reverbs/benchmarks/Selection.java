package io.reverbs.benchmarks;

import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Benchmark;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import io.reverbs.benchmarks.reverbs.Workloads;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose trials, and the way back from a trial to its options. */
final class Selection {
    private static final int USUAL_BYTES_IN_FLIGHT = 256 << 20;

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
            description =
                    "${COMPLETION-CANDIDATES}. Default: loop where the workload has it, and all in a table. A peer uses its only one.")
    List<Api> apis = new ArrayList<>();

    @Option(names = "--size", split = ",", paramLabel = "N", description = "Bytes in a request. Default: by workload.")
    List<Integer> sizes = new ArrayList<>();

    @Option(
            names = "--depth",
            paramLabel = "N",
            description = "Requests in flight. Default: by workload, up to 256 MiB.")
    @Nullable
    Integer depth;

    @Option(
            names = "--sessions",
            split = ",",
            paramLabel = "N",
            description = "Sessions. Default: 1, and 100,1000 for scale.")
    List<Integer> sessions = new ArrayList<>();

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

    /** The trials that can run, subjects side by side within each workload. */
    List<Trial> trials() {
        List<Workload> chosen = workloads.isEmpty()
                ? Catalog.tableWorkloads()
                : workloads.stream().map(Catalog::workload).toList();
        List<Trial> trials = new ArrayList<>();
        for (Workload workload : chosen) {
            for (int count : sessions.isEmpty() ? usualSessions(workload) : sessions) {
                for (int size : sizes.isEmpty() ? List.of(workload.size()) : sizes) {
                    trials.addAll(sideBySide(workload, size, count));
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

    private static List<Integer> usualSessions(Workload workload) {
        return workload.equals(Workloads.SCALE) ? List.of(100, 1000) : List.of(1);
    }

    private List<Trial> sideBySide(Workload workload, int size, int count) {
        List<Trial> trials = new ArrayList<>();
        for (String name : subjects.isEmpty() ? Catalog.subjects().keySet() : subjects) {
            Benchmark subject = Catalog.subject(name);
            if (subject.available()) {
                apisOf(subject).stream()
                        .map(api -> trial(name, workload, api, size, count))
                        .filter(subject::supports)
                        .limit(apis.isEmpty() && subjects.size() == 1 && workloads.size() == 1 ? 1 : Long.MAX_VALUE)
                        .forEach(trials::add);
            } else if (!subjects.isEmpty()) {
                throw new IllegalArgumentException(name + " needs a device or library that this machine lacks");
            }
        }
        return trials;
    }

    private List<Api> apisOf(Benchmark subject) {
        List<Api> offered = subject.apis();
        return apis.isEmpty() || offered.size() == 1
                ? offered
                : offered.stream().filter(apis::contains).toList();
    }

    private Trial trial(String subject, Workload workload, Api api, int size, int count) {
        int usualDepth = Math.clamp(USUAL_BYTES_IN_FLIGHT / Math.max(1, (long) size * count), 1, workload.depth());
        return new Trial(
                subject,
                workload,
                api,
                size,
                Objects.requireNonNullElse(depth, usualDepth),
                count,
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
