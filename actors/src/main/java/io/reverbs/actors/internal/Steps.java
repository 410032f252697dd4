package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.Loop;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Calls on one queue pair: asked for on a loop, and taken one at a time and in order, off it if they can block. */
public final class Steps {
    private final Loop loop;
    private final ArrayDeque<Runnable> waiting = new ArrayDeque<>(2);

    public Steps(Loop loop) {
        this.loop = loop;
    }

    /** One of the two outcomes runs on the loop. */
    public <T> void add(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        waiting.add(() -> loop.transition(
                work,
                result -> {
                    next();
                    done.accept(result);
                },
                failure -> {
                    next();
                    failed.accept(failure);
                }));
        if (waiting.size() == 1) {
            waiting.getFirst().run();
        }
    }

    public void add(Runnable work, Runnable done, Consumer<RuntimeException> failed) {
        Supplier<Boolean> call = () -> {
            work.run();
            return true;
        };
        add(call, _ -> done.run(), failed);
    }

    private void next() {
        waiting.remove();
        if (!waiting.isEmpty()) {
            waiting.getFirst().run();
        }
    }
}
