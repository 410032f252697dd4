package io.reverbs.testkit.internal.device;

import io.reverbs.testkit.internal.Alarm;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.soft.internal.wire.Endpoint;
import io.reverbs.verbs.soft.internal.wire.Link;
import io.reverbs.verbs.soft.internal.wire.Port;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The links of one completion channel. It drives the core whenever a packet has come or a timer is due. */
final class SimulatedPort implements Port {
    /** A queue pair between INIT and RESET. */
    static final class Station {
        final long token;
        final Endpoint endpoint;

        @Nullable
        Path path;
        /** Told when the peer answers a request without finishing it, which restarts the retry timer. */
        Runnable onAnswer = () -> {};

        Station(long token, Endpoint endpoint) {
            this.token = token;
            this.endpoint = endpoint;
        }
    }

    final Card card;

    private final Map<Integer, Station> stations = new HashMap<>();
    private final IdentityHashMap<Endpoint, Station> byEndpoint = new IdentityHashMap<>();
    private final ArrayDeque<SimulatedLink> stirred = new ArrayDeque<>();
    private final Alarm soon;
    private final Alarm timer;
    private Runnable driver = () -> {};
    private boolean slept;

    SimulatedPort(Card card) {
        this.card = card;
        this.soon = new Alarm(card.world.scheduler, () -> driver.run());
        this.timer = new Alarm(card.world.scheduler, () -> driver.run());
    }

    void driveWith(Runnable drive) {
        driver = drive;
    }

    void bind(int queuePair, Path path, Runnable onAnswer) {
        Station station = Objects.requireNonNull(stations.get(queuePair));
        station.path = path;
        station.onAnswer = onAnswer;
    }

    void nudge() {
        soon.within(0);
    }

    void stir(SimulatedLink link) {
        stirred.add(link);
        nudge();
    }

    boolean takeSlept() {
        boolean was = slept;
        slept = false;
        return was;
    }

    @Override
    public void listen(int queuePair, long token, Endpoint endpoint) {
        Station station = new Station(token, endpoint);
        stations.put(queuePair, station);
        byEndpoint.put(endpoint, station);
    }

    @Override
    public void stopListening(int queuePair) {
        Station station = stations.remove(queuePair);
        if (station != null) {
            byEndpoint.remove(station.endpoint);
        }
    }

    /** As on a real fabric, nothing answers at a wrong address: only the timers notice. */
    @Override
    public Link dial(QueuePairAddress remote, Endpoint endpoint) {
        SimulatedLink near = new SimulatedLink(this, Objects.requireNonNull(byEndpoint.get(endpoint)), true);
        Card far = card.world.network.cardAt(remote.path().gid());
        for (SimulatedChannel channel : far == null ? List.<SimulatedChannel>of() : far.all(SimulatedChannel.class)) {
            Station station = channel.port.stations.get(remote.number());
            if (station != null && station.token == remote.token()) {
                near.join(new SimulatedLink(channel.port, station, false));
            }
        }
        return near;
    }

    @Override
    public void poll() {
        while (!stirred.isEmpty()) {
            SimulatedLink link = stirred.remove();
            if (byEndpoint.containsKey(link.station.endpoint) && !link.serve()) {
                stir(link);
                return;
            }
        }
    }

    @Override
    public boolean prepareToSleep() {
        return stirred.isEmpty();
    }

    @Override
    public void sleep(long timeoutNanos) {
        slept = true;
        timer.within(timeoutNanos);
    }

    @Override
    public void wakeUp() {}

    @Override
    public void close() {}
}
