package io.reverbs.verbs.ibverbs;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.ibverbs.internal.DeviceList;
import io.reverbs.verbs.ibverbs.internal.Library;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Opens RDMA cards, and the kernel's software devices, through libibverbs. */
public final class IbverbsProvider implements Provider {
    private final IbverbsSettings settings;
    private final Supplier<SymbolLookup> library;

    /** Uses the system's libibverbs, which is loaded when it is first needed. */
    public IbverbsProvider(IbverbsSettings settings) {
        this.settings = settings;
        this.library = Library.IBVERBS::load;
    }

    /** Uses a libibverbs that the caller loaded, and keeps loaded. */
    public IbverbsProvider(IbverbsSettings settings, SymbolLookup library) {
        this.settings = settings;
        this.library = () -> library;
    }

    /** Throws {@link UnavailableException}, with the step that failed and what to do about it, if no device serves. */
    @Override
    public Device open(Consumer<DeviceEvent> events) {
        try (DeviceList devices = new DeviceList(library.get())) {
            return devices.open(settings, events);
        }
    }

    /** Looks at the host and changes nothing. What is wrong is part of the result. */
    public Survey survey() {
        List<DeviceInfo> found = List.of();
        try (DeviceList devices = new DeviceList(library.get())) {
            found = devices.describe();
            return new Survey(found, Optional.of(devices.choose(settings, found)), Optional.empty());
        } catch (UnavailableException problem) {
            return new Survey(found, Optional.empty(), Optional.of(problem));
        }
    }
}
