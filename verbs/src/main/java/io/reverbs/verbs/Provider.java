package io.reverbs.verbs;

import java.util.function.Consumer;

/** A way to get a device: the kernel's verbs, the pure-Java ones, or a simulation. */
@FunctionalInterface
public interface Provider {
    /**
     * Opens the device that the provider's settings choose.
     *
     * @param events hears of asynchronous events, already acknowledged, on any thread; it must not block or call back
     */
    Device open(Consumer<DeviceEvent> events);
}
