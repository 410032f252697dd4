package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.ENODEV;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import io.reverbs.verbs.ibverbs.internal.Abi.IbvDevice;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The host's devices, for one thread and a short time. Devices opened from it outlive it. */
public final class DeviceList implements AutoCloseable {
    private final SymbolLookup library;
    private final NativeFunction free;
    private final long list;
    private final Map<String, Long> devices = new LinkedHashMap<>();
    private final Map<String, VerbsException> unopened = new LinkedHashMap<>();

    public DeviceList(SymbolLookup library) {
        this.library = library;
        NativeFunction get = NativeFunction.find(library, "ibv_get_device_list");
        free = NativeFunction.find(library, "ibv_free_device_list");
        NativeFunction.Outcome outcome = get.call(0);
        list = outcome.value();
        if (list == 0) {
            throw new UnavailableException(
                    Step.KERNEL_SUPPORT,
                    get.name(),
                    outcome.errno(),
                    "the kernel offers no RDMA; load the ib_uverbs module and the card's driver, or rdma_rxe");
        }
        for (Struct slot = new Struct(list); slot.i64(0) != 0; slot = slot.member(Long.BYTES)) {
            devices.put(slot.follow(0).text(IbvDevice.NAME), slot.i64(0));
        }
    }

    /** The devices that open. */
    public List<DeviceInfo> describe() {
        if (devices.isEmpty()) {
            throw new UnavailableException(
                    Step.DEVICE,
                    "Finding an RDMA device",
                    ENODEV,
                    "there is none; if 'rdma link' shows one, install its driver (ibverbs-providers), and pass"
                            + " /dev/infiniband into a container");
        }
        Libibverbs verbs = new Libibverbs(library);
        List<DeviceInfo> described = new ArrayList<>();
        devices.forEach((name, device) -> {
            try (Context context = Context.open(verbs, device)) {
                described.add(context.describe());
            } catch (VerbsException e) {
                unopened.put(name, e);
            }
        });
        return List.copyOf(described);
    }

    /** Chooses among what {@link #describe} returned. If none serves, a device that did not open is the likely cause. */
    public PathChoice choose(IbverbsSettings settings, List<DeviceInfo> described) {
        try {
            return PathChooser.choose(settings, described, true);
        } catch (UnavailableException noChoice) {
            throw unopened.entrySet().stream()
                    .filter(entry ->
                            settings.device().map(entry.getKey()::equals).orElse(true))
                    .findFirst()
                    .map(entry -> doesNotOpen(entry.getKey(), entry.getValue().errno()))
                    .orElse(noChoice);
        }
    }

    public Device open(IbverbsSettings settings, Consumer<DeviceEvent> events) {
        PathChoice choice = choose(settings, describe());
        Context context = Context.open(new Libibverbs(library), Objects.requireNonNull(devices.get(choice.device())));
        try {
            return new NativeDevice(context, settings, choice, events);
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }
    }

    private static UnavailableException doesNotOpen(String device, int errno) {
        return new UnavailableException(
                Step.PERMISSION,
                "Opening " + device,
                errno,
                Libc.describe(errno) + "; this user must be able to read and write /dev/infiniband/uverbs*");
    }

    @Override
    public void close() {
        free.call(list);
    }
}
