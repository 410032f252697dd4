package io.reverbs.engine.internal.session;

import io.reverbs.engine.internal.loop.Cleanup;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A session's blocking work, which its release waits for. */
final class Offloads {
    private final SessionMachine session;
    private int running;

    Offloads(SessionMachine session) {
        this.session = session;
    }

    boolean isEmpty() {
        return running == 0;
    }

    <T> void run(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        running++;
        session.host.offload(
                work, result -> end(() -> done.accept(result)), failure -> end(() -> failed.accept(failure)));
    }

    /** Closes windows or regions. */
    void dispose(List<Runnable> closes, Runnable done, Consumer<RuntimeException> failed) {
        if (closes.isEmpty()) {
            done.run();
            return;
        }
        run(
                () -> {
                    closes.forEach(Cleanup::insist);
                    return closes;
                },
                _ -> done.run(),
                failure -> {
                    session.owner.onTrouble("A key to granted memory could not be withdrawn", failure);
                    failed.accept(failure);
                });
    }

    private void end(Runnable outcome) {
        session.guard(outcome);
        running--;
        session.checkReleased();
    }
}
