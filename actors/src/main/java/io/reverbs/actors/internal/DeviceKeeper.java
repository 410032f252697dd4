package io.reverbs.actors.internal;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.config.RecoverySettings;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.internal.loop.Timer;
import io.reverbs.engine.internal.session.RecoveryPolicy;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.VerbsException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps an engine's device open, and sees it closed even if the engine's actor has died. The main loop owns it. */
final class DeviceKeeper {
    private final EngineContext engine;
    private final Loop loop;
    private final BiConsumer<Integer, DeviceEvent> events;
    private final Timer retry;
    private Runnable onReopened = () -> {};
    private @Nullable OpenDevice device;
    private int opening;
    private int attempts;
    /** Whether the device is being opened or closed. */
    private boolean changing;

    private boolean checking;
    private boolean checkAgain;
    private boolean shutDown;

    /** Opens the device, and blocks to do so. */
    DeviceKeeper(EngineContext engine, BiConsumer<Integer, DeviceEvent> events) {
        this.engine = engine;
        this.loop = engine.mainLoop();
        this.events = events;
        this.retry = loop.timer(this::open);
        this.device = new OpenDevice(engine, event -> events.accept(0, event));
    }

    @Nullable
    OpenDevice device() {
        return device;
    }

    /** Counts the openings, so that news of an earlier one can be told. */
    int opening() {
        return opening;
    }

    void onReopened(Runnable action) {
        onReopened = action;
    }

    /** Reports the port's path, which is empty while the port is down; or that the device is lost. */
    void checkPath(Consumer<Optional<Path>> found, Consumer<String> lost) {
        OpenDevice open = device;
        checkAgain = checking;
        if (open == null || checking) {
            return;
        }
        checking = true;
        Runnable next = () -> {
            checking = false;
            if (checkAgain) {
                checkPath(found, lost);
            }
        };
        loop.offload(
                open.device::path,
                path -> {
                    found.accept(Optional.of(path));
                    next.run();
                },
                failure -> {
                    if (failure instanceof VerbsException refusal
                            && (refusal.errno() == VerbsException.EIO || refusal.errno() == VerbsException.ENODEV)) {
                        lost.accept(String.valueOf(failure.getMessage()));
                    } else {
                        found.accept(Optional.empty());
                    }
                    next.run();
                });
    }

    /** Closes the device, runs {@code closed}, and tries to open it again until it does. */
    void reopen(String why, Runnable closed) {
        close(CloseReason.DEVICE_FAILED, why, () -> {
            closed.run();
            scheduleOpen();
        });
    }

    void shutDown() {
        shutDown = true;
        retry.cancel();
        if (device != null) {
            close(CloseReason.ENGINE_STOPPED, "the engine has stopped", () -> {});
        } else if (!changing) {
            engine.log.transition(EngineLog.Transition.STOPPED, "Stopped");
            engine.dissolve();
        }
    }

    private void close(CloseReason reason, String detail, Runnable then) {
        OpenDevice closing = Objects.requireNonNull(device);
        device = null;
        changing = true;
        closing.close(reason, detail, () -> changed(then));
    }

    private void scheduleOpen() {
        RecoverySettings recovery = engine.settings.recovery();
        retry.set(loop.after(RecoveryPolicy.backoff(recovery.minBackoff(), recovery.maxBackoff(), attempts++)));
    }

    private void open() {
        int next = ++opening;
        changing = true;
        loop.offload(
                () -> new OpenDevice(engine, event -> events.accept(next, event)),
                opened -> {
                    device = opened;
                    changed(() -> {
                        attempts = 0;
                        engine.log.transition(EngineLog.Transition.DEVICE_REOPENED, "The device is open again");
                        onReopened.run();
                    });
                },
                failure -> changed(() -> {
                    if (attempts == 1) {
                        engine.log.warn("The device does not open yet: " + failure.getMessage(), null);
                    }
                    scheduleOpen();
                }));
    }

    private void changed(Runnable otherwise) {
        changing = false;
        if (shutDown) {
            shutDown();
        } else {
            otherwise.run();
        }
    }
}
