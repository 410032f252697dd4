package io.reverbs.testkit.internal;

import io.reverbs.testkit.Fabric;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What all parts of one simulation share: the time, the one source of chance, and the record of what happened. */
public final class World {
    private static final int LINES_KEPT = 200;

    public final Scheduler scheduler = new Scheduler();
    public final RandomGenerator random;
    public final Network network = new Network(this);

    private final ArrayDeque<String> story = new ArrayDeque<>();
    private final List<String> violations = new ArrayList<>();
    private @Nullable Consumer<String> narrator;
    private long hash;

    public World(long seed) {
        random = new SplittableRandom(seed);
    }

    /** For the simulator, which reaches further than a test may. */
    public static World of(Fabric fabric) {
        return ((Network) fabric.network()).world;
    }

    public long now() {
        return scheduler.now();
    }

    public boolean chance(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    /** Adds an event, and its time, to the hash. It must not depend on where memory happens to lie. */
    public void mix(long event) {
        hash = Long.rotateLeft((hash ^ event) * 0x9E3779B97F4A7C15L, 29) + now();
    }

    public long hash() {
        return hash;
    }

    /** Tells {@code listener} every line from now on, and the details too. */
    public void narrateTo(Consumer<String> listener) {
        narrator = listener;
    }

    public void note(String event) {
        if (!violations.isEmpty()) {
            return; // The story ends where it went wrong.
        }
        if (story.size() == LINES_KEPT) {
            story.remove();
        }
        String line = stamped(event);
        story.add(line);
        if (narrator != null) {
            narrator.accept(line);
        }
    }

    /** For what happens too often to put into words unless someone listens. */
    public void detail(Supplier<String> event) {
        if (narrator != null) {
            note(event.get());
        }
    }

    public void violation(String what) {
        note("VIOLATION: " + what);
        violations.add(what);
    }

    public List<String> violations() {
        return violations;
    }

    public String story() {
        return String.join("\n", story);
    }

    private String stamped(String event) {
        long micros = now() / 1000;
        return micros / 1000 + "." + Long.toString(1000 + micros % 1000).substring(1) + " ms  " + event;
    }
}
