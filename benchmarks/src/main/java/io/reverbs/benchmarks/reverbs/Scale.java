package io.reverbs.benchmarks.reverbs;

import com.google.gson.Gson;
import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Jvm;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.config.ReverbsSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One server process holds many sessions from two client processes. Every figure is the server's, but for the time to
 * open them.
 */
final class Scale {
    private static final int CLIENT_PROCESSES = 2;
    private static final int WARMUP_SESSIONS = 20;
    private static final int WARMUP_ROUNDS = 10;
    private static final int BEATS_PER_WINDOW = 4;
    private static final int WARMUPS_TO_WAIT = 5;
    private static final int QUIET_COMPILE_MILLIS = 10;

    /** The heap is resident from the start, so whatever else becomes resident is native. */
    private static final List<String> SERVER_FLAGS = List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");

    private final Trial trial;
    private final List<Member> members = new ArrayList<>();

    private Scale(Trial trial) {
        this.trial = trial;
    }

    static Result measure(ReverbsSubject subject, Trial trial) throws IOException, InterruptedException {
        Scale scale = new Scale(trial);
        try {
            for (int i = 0; i <= CLIENT_PROCESSES; i++) {
                List<String> arguments = List.of(subject.getClass().getName(), new Gson().toJson(trial));
                scale.members.add(new Member(Jvm.start(ScaleMain.class, i == 0 ? SERVER_FLAGS : List.of(), arguments)));
            }
            return new Result(trial, scale.figures(scale.members.getFirst()));
        } finally {
            scale.members.forEach(member -> member.process.destroyForcibly());
        }
    }

    private Map<String, Double> figures(Member server) throws IOException, InterruptedException {
        String address = server.ask("address");
        for (int round = 0; round < WARMUP_ROUNDS; round++) {
            open(address, Math.min(WARMUP_SESSIONS, trial.sessions()));
            server.ask("break");
            server.ask("close");
        }
        Thread.sleep((long) (trial.timing().warmup() * 1000));
        double heapBefore = server.number("heap");
        double nativeBefore = server.number("native");

        double cpuBefore = server.number("cpu");
        long start = System.nanoTime();
        open(address, trial.sessions());
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put(Figure.OPENING.key(), (System.nanoTime() - start) / 1e9);
        figures.put("open_cpu_s", server.number("cpu") - cpuBefore);

        figures.put(Figure.IDLE.key(), idlePercent(server));
        double heap = (server.number("heap") - heapBefore) / 1024 / trial.sessions();
        // What the runtime gives back meanwhile must not be set against the heap.
        double offHeap = Math.max(0, server.number("native") - nativeBefore) / 1024 / trial.sessions();
        figures.put(Figure.MEMORY.key(), heap + offHeap);
        figures.put("heap_kib_per_session", heap);

        cpuBefore = server.number("cpu");
        figures.put(Figure.RECOVERY.key(), server.number("break"));
        figures.put("recover_cpu_s", server.number("cpu") - cpuBefore);
        if (server.number("count") != trial.sessions()) {
            throw new RunFailure("the server lost sessions");
        }
        return figures;
    }

    private void open(String address, int sessions) throws IOException {
        List<Member> clients = members.subList(1, members.size());
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).tell("open " + address + " " + (sessions + i) / clients.size());
        }
        for (Member client : clients) {
            client.answer();
        }
    }

    /**
     * All that the server's process uses, in the first window with hardly any compiling in it, or else in the last. Heartbeats
     * are so few that the JIT takes many seconds to see them all.
     */
    private double idlePercent(Member server) throws IOException, InterruptedException {
        Duration interval = ReverbsSettings.defaults().session().heartbeatInterval();
        long latest =
                System.nanoTime() + (long) (WARMUPS_TO_WAIT * trial.timing().warmup() * 1e9);
        while (true) {
            double compiled = server.number("compiled");
            double before = server.number("cpu");
            long start = System.nanoTime();
            Thread.sleep(interval.multipliedBy(BEATS_PER_WINDOW));
            double percent = 100 * (server.number("cpu") - before) / ((System.nanoTime() - start) / 1e9);
            if (start - latest >= 0 || server.number("compiled") - compiled < QUIET_COMPILE_MILLIS) {
                return percent;
            }
        }
    }

    /** A running {@link ScaleMain}. */
    private record Member(Process process) {
        void tell(String command) throws IOException {
            process.outputWriter().append(command).append('\n').flush();
        }

        String answer() {
            return process.inputReader()
                    .lines()
                    .filter(line -> line.startsWith(ScaleMain.MARK))
                    .findFirst()
                    .orElseThrow(() -> new RunFailure("a process ended before the run did"))
                    .substring(ScaleMain.MARK.length());
        }

        String ask(String command) throws IOException {
            tell(command);
            return answer();
        }

        double number(String command) throws IOException {
            return Double.parseDouble(ask(command));
        }
    }
}
