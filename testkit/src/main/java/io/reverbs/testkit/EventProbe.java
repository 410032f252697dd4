package io.reverbs.testkit;

import io.reverbs.engine.SessionEvent;
import java.util.ArrayList;
import java.util.List;

/** The session events of one node, in order and across its restarts. */
public final class EventProbe {
    private final Fabric fabric;
    private final List<SessionEvent> events = new ArrayList<>();
    private int passed;

    EventProbe(Fabric fabric) {
        this.fabric = fabric;
    }

    /** Runs the fabric until the next event of that kind, and passes over any others before it. */
    public <E extends SessionEvent> E expect(Class<E> kind) {
        fabric.runUntil("a " + kind.getSimpleName() + " event", () -> {
            while (passed < events.size() && !kind.isInstance(events.get(passed))) {
                passed++;
            }
            return passed < events.size();
        });
        return kind.cast(events.get(passed++));
    }

    /** Every event of that kind so far, whether or not {@link #expect} has passed it. */
    public <E extends SessionEvent> List<E> all(Class<E> kind) {
        return events.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    void add(SessionEvent event) {
        events.add(event);
    }
}
