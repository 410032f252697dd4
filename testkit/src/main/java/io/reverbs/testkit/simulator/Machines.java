package io.reverbs.testkit.simulator;

import io.reverbs.testkit.Habit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Gives a run its nodes: random habits, short timers, and bounds that are often tiny. */
final class Machines {
    private Machines() {}

    static void start(Run run) {
        int packet = run.pick(List.of(256, 1024, 4096, 16384));
        String agreed =
                "session { packet-size = %d, window = %d }\n".formatted(packet, packet * run.pick(List.of(4, 16, 64)));
        for (String name : List.of("a", "b", "c").subList(0, run.hasOneVictim || run.chance(0.3) ? 3 : 2)) {
            Habit[] habits =
                    Arrays.stream(Habit.values()).filter(_ -> run.chance(0.2)).toArray(Habit[]::new);
            String own = settings(run, name);
            run.world.note(name + " has " + List.of(habits) + " and " + (agreed + own).replace('\n', ' '));
            run.nodes.add(run.fabric.node(name, agreed + own, habits));
        }
    }

    private static String settings(Run run, String name) {
        return String.format(
                Locale.ROOT,
                """
                name = %s
                transfer { chunk-size = %d, chunks = %d, prepare-timeout = 200ms, execute-timeout = 300ms }
                queue-pair { send-depth = %d, ack-timeout = %d, rnr-retry = %d }
                loop { count = %d, receive-depth = %d, send-packets = %d }
                session { lanes = %d, zero-copy-threshold = %d, send-queue-size = %s, max-operations = %d
                max-grants = %d, connect-timeout = 1s, close-timeout = 1s
                heartbeat-interval = 30ms, heartbeat-timeout = 120ms }
                recovery { deadline = %s, drain-timeout = 10ms, min-backoff = 1ms, max-backoff = 20ms
                control-retry = 3ms, rejected-budget = %d, local-error-budget = %d }
                endpoint { idle-timeout = %s, retry-after = 10ms }
                memory { slab-size = 64KiB, max-size = %s, lease-timeout = 50ms, leak-detection = off }""",
                name,
                run.pick(List.of(1000, 4096)),
                run.pick(List.of(1, 2, 4)),
                run.pick(List.of(4, 5, 16, 128)),
                run.pick(List.of(7, 8, 10)),
                run.pick(List.of(1, 7, 7)),
                run.pick(List.of(1, 1, 2)),
                run.pick(List.of(2, 8, 32)),
                run.pick(List.of(2, 8, 32)),
                run.pick(List.of(1, 1, 2, 3)),
                run.pick(List.of(64, 2048, 16384)),
                run.pick(List.of("16KiB", "1MiB")),
                run.pick(List.of(8, 1024, 1024)),
                run.pick(List.of(6, 256)),
                run.pick(List.of("100ms", "10s", "10s")),
                run.pick(List.of(16, 1000)),
                run.pick(List.of(3, 1000, 1000)),
                run.pick(List.of("1ms", "10ms", "5m")),
                run.pick(List.of("64KiB", "128KiB", "8MiB", "8MiB", "8MiB")));
    }
}
