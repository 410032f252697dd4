package io.reverbs.engine.internal.loop;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** A loop that runs, and whose time passes, only when the test says so. */
public final class ManualLoop extends LoopHost {
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final Random random = new Random(1);

    /** Runs tasks and due timers until there are none. */
    public void settle() {
        while (!tasks.isEmpty() || timers().fireNext(now())) {
            if (!tasks.isEmpty()) {
                tasks.remove().run();
            }
        }
    }

    public void pass(Duration time) {
        settle();
        setNow(now() + time.toNanos());
        settle();
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public boolean isCurrentThread() {
        return true;
    }

    @Override
    public <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<RuntimeException> failed) {
        execute(() -> {
            try {
                T result = work.get();
                execute(() -> done.accept(result));
            } catch (RuntimeException failure) {
                execute(() -> failed.accept(failure));
            }
        });
    }

    @Override
    public void callBack(Runnable callback) {
        execute(callback);
    }
}
