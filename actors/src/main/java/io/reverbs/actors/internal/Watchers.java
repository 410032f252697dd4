package io.reverbs.actors.internal;

import io.reverbs.actors.Registration;
import io.reverbs.engine.SessionEvent;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes session events off the loops to those who watch. Each has its own queue, so a slow one delays only itself. */
final class Watchers {
    private static final int MOST_QUEUED = 1 << 16;

    private final Environment environment;
    private final EngineLog log;
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();

    Watchers(Environment environment, EngineLog log) {
        this.environment = environment;
        this.log = log;
    }

    Registration add(Consumer<SessionEvent> listener) {
        Watcher watcher = new Watcher(listener);
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    void publish(SessionEvent event) {
        watchers.forEach(watcher -> watcher.offer(event));
    }

    private final class Watcher {
        private final Consumer<SessionEvent> listener;
        private final ArrayDeque<SessionEvent> queue = new ArrayDeque<>();
        private boolean draining;
        private boolean overflowed;

        Watcher(Consumer<SessionEvent> listener) {
            this.listener = listener;
        }

        synchronized void offer(SessionEvent event) {
            if (queue.size() == MOST_QUEUED) {
                queue.remove();
                if (!overflowed) {
                    log.warn("A watcher is " + MOST_QUEUED + " session events behind, and misses the oldest", null);
                }
                overflowed = true;
            }
            queue.add(event);
            if (!draining) {
                draining = true;
                environment.runCallback(this::drain);
            }
        }

        private void drain() {
            for (SessionEvent event; (event = next()) != null; ) {
                try {
                    listener.accept(event);
                } catch (RuntimeException | Error failure) {
                    log.warn("A watcher of session events threw", failure);
                }
            }
        }

        private synchronized @Nullable SessionEvent next() {
            draining = !queue.isEmpty();
            return queue.poll();
        }
    }
}
