package io.reverbs.samples.demo;

import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Tells the story of a run: the demo's own steps, and what its sessions go through. Any thread may use it. */
final class Timeline {
    private final long start = System.nanoTime();
    private final Consumer<String> out;
    private final Function<EngineAddress, String> names;
    private final Set<String> degraded = new HashSet<>();
    private final Map<String, CompletableFuture<Boolean>> awaited = new HashMap<>();
    private int rebuilds;

    Timeline(Consumer<String> out, Function<EngineAddress, String> names) {
        this.out = out;
        this.names = names;
    }

    synchronized void say(String text) {
        out.accept(String.format(Locale.ROOT, "%6.2f s  %s", (System.nanoTime() - start) / 1e9, text));
    }

    String nameOf(SessionInfo session) {
        return names.apply(session.peer());
    }

    synchronized int rebuilds() {
        return rebuilds;
    }

    /** Completes with true at the session's next rebuild, or with false at its end. */
    synchronized CompletableFuture<Boolean> nextRebuild(SessionInfo session) {
        return awaited.computeIfAbsent(session.id(), _ -> new CompletableFuture<>());
    }

    synchronized void record(SessionEvent event) {
        String id = event.session().id();
        String node = "  " + nameOf(event.session()) + ": ";
        switch (event) {
            case SessionEvent.Established _ -> say(node + "session " + id + " is open");
            case SessionEvent.Degraded(var _, int lane, int _, var errorClass, var detail) -> {
                // A lane to a dead node breaks again at each attempt.
                if (degraded.add(id)) {
                    say(node + "lane " + lane + " failed, class " + errorClass + ": " + detail);
                }
            }
            case SessionEvent.Rebuilt(var _, int lane, int generation, var outage) -> {
                rebuilds++;
                say(node + "lane " + lane + " rebuilt as generation " + generation + " in " + outage.toMillis()
                        + " ms");
                settle(id, true);
            }
            case SessionEvent.Closed(var _, var reason, var _) -> {
                say(node + "session " + id + " closed: " + reason);
                settle(id, false);
            }
        }
    }

    private void settle(String id, boolean rebuilt) {
        degraded.remove(id);
        CompletableFuture<Boolean> waiting = awaited.remove(id);
        if (waiting != null) {
            waiting.complete(rebuilt);
        }
    }
}
