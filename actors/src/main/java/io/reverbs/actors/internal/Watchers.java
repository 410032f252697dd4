package io.reverbs.actors.internal;

import io.reverbs.actors.Registration;
import io.reverbs.engine.SessionEvent;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Takes session events off the loops to those who watch. Each has its own queue, so a slow one delays only itself. */
final class Watchers {
    private static final int MOST_QUEUED = 1 << 16;

    private final Environment environment;
    private final EngineLog log;
    private final List<Relay<SessionEvent>> relays = new CopyOnWriteArrayList<>();

    Watchers(Environment environment, EngineLog log) {
        this.environment = environment;
        this.log = log;
    }

    Registration add(Consumer<SessionEvent> listener) {
        Relay<SessionEvent> relay = new Relay<>(environment::runCallback, MOST_QUEUED, new Relay.Receiver<>() {
            @Override
            public void accept(SessionEvent event) {
                listener.accept(event);
            }

            @Override
            public void onMissed(long count) {
                log.warn("A watcher fell behind, and missed the oldest " + count + " session events", null);
            }

            @Override
            public void onFailure(Throwable failure) {
                log.warn("A watcher of session events threw", failure);
            }
        });
        relays.add(relay);
        return () -> relays.remove(relay);
    }

    void publish(SessionEvent event) {
        relays.forEach(relay -> relay.offer(event, true));
    }
}
