package io.reverbs.testkit.internal;

import io.reverbs.engine.EngineAddress;
import io.reverbs.testkit.TestNetwork;
import io.reverbs.testkit.TestNode;
import io.reverbs.testkit.Traffic;
import io.reverbs.testkit.internal.device.Card;
import io.reverbs.verbs.Gid;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The routes between nodes, and the control messages on them. Nodes are known by name, so a route outlives a restart. */
public final class Network implements TestNetwork {
    /** One direction between two nodes, for one kind of traffic. */
    public static final class Route {
        public boolean cut;
        public long delayNanos;
    }

    private record Way(String from, String to, Traffic traffic) {}

    private static final long CONTROL_NANOS = 50_000;

    final World world;
    private final Map<Way, Route> routes = new LinkedHashMap<>();
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final Set<Runnable> stalled = new LinkedHashSet<>();
    private double loss;
    private double repetition;
    private long jitterNanos;

    Network(World world) {
        this.world = world;
    }

    public Route route(String from, String to, Traffic traffic) {
        return routes.computeIfAbsent(new Way(from, to, traffic), _ -> new Route());
    }

    @Override
    public void cut(TestNode from, TestNode to, Traffic... kinds) {
        change(from, to, kinds, "is cut", route -> route.cut = true);
    }

    @Override
    public void delay(TestNode from, TestNode to, Duration delay, Traffic... kinds) {
        change(from, to, kinds, "is delayed by " + delay, route -> route.delayNanos = delay.toNanos());
    }

    @Override
    public void garbleControl(double lost, double repeated, Duration jitter) {
        if (!(lost >= 0 && lost <= 1 && repeated >= 0 && repeated < 1) || jitter.isNegative()) {
            throw new IllegalArgumentException("Chances lie between 0 and 1, and neither repeats nor time run wild");
        }
        world.note("control messages are garbled");
        loss = lost;
        repetition = repeated;
        jitterNanos = jitter.toNanos();
    }

    @Override
    public void heal() {
        world.note("the network heals");
        loss = 0;
        repetition = 0;
        jitterNanos = 0;
        for (Route route : routes.values()) {
            route.cut = false;
            route.delayNanos = 0;
        }
        onChanged();
    }

    /** The card that answers at {@code gid} now, if any does. */
    public @Nullable Card cardAt(Gid gid) {
        return hosts.values().stream()
                .map(host -> host.card)
                .filter(card -> card.gid().equals(gid))
                .findFirst()
                .orElse(null);
    }

    /** Runs {@code retry} when a route or a port may have come back. */
    public void whenChanged(Runnable retry) {
        stalled.add(retry);
    }

    public void onChanged() {
        List<Runnable> retries = List.copyOf(stalled);
        stalled.clear();
        retries.forEach(Runnable::run);
    }

    /** The latest run of that node's process. */
    public Host host(String name) {
        return Objects.requireNonNull(hosts.get(name));
    }

    void join(Host host) {
        hosts.put(host.name, host);
    }

    void sendControl(Host from, EngineAddress to, byte[] message) {
        Route route = route(from.name, to.name(), Traffic.CONTROL);
        if (from.isCrashed() || route.cut || world.chance(loss)) {
            return;
        }
        do {
            long delay = CONTROL_NANOS + route.delayNanos + world.random.nextLong(CONTROL_NANOS + jitterNanos);
            world.scheduler.after(delay, () -> {
                Host host = hosts.get(to.name());
                if (host != null && host.address().equals(to)) {
                    world.mix(message.length);
                    host.deliver(message);
                }
            });
        } while (world.chance(repetition));
    }

    private void change(TestNode from, TestNode to, Traffic[] kinds, String how, Consumer<Route> change) {
        for (Traffic kind : kinds.length == 0 ? Traffic.values() : kinds) {
            world.note(kind + " from " + from.name() + " to " + to.name() + " " + how);
            change.accept(route(from.name(), to.name(), kind));
        }
    }
}
