package io.reverbs.verbs.ibverbs.internal;

import io.reverbs.config.IbverbsSettings;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.ibverbs.PathChoice;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open device of libibverbs. */
final class NativeDevice extends Resource implements Device {
    private static final Logger LOG = LoggerFactory.getLogger(NativeDevice.class);

    final Context context;
    final IbverbsSettings settings;
    private final AsyncEvents events;
    // After a link flap the link-local GID returns first. A device that had a routable one waits for that.
    private final boolean linkLocal;

    NativeDevice(Context context, IbverbsSettings settings, PathChoice first, Consumer<DeviceEvent> listener) {
        super("device", context.struct().address());
        this.context = context;
        this.settings = settings;
        this.linkLocal = !first.address().isRoutable();
        this.events = AsyncEvents.start(context, listener);
        LOG.info("Opened {}", first.reason());
    }

    @Override
    public String provider() {
        return "ibverbs";
    }

    @Override
    public String name() {
        return context.name();
    }

    @Override
    public Capabilities capabilities() {
        return context.capabilities();
    }

    @Override
    public boolean enforcesWindowBounds() {
        return !context.isSoftRoce();
    }

    @Override
    public Path path() {
        return choosePath().path();
    }

    PathChoice choosePath() {
        hold();
        try {
            return PathChooser.choose(settings, List.of(context.describe()), linkLocal);
        } finally {
            release();
        }
    }

    @Override
    public ProtectionDomain allocateDomain() {
        return createUnder(() -> new NativeDomain(this, context.verbs().allocPd.pointer(handle())), this);
    }

    @Override
    public CompletionChannel createChannel() {
        return createUnder(() -> NativeChannel.create(this), this);
    }

    /** Refuses what was made from another device, whose driver would misread it. */
    void requireSame(NativeDevice other) {
        if (other != this) {
            throw new IllegalArgumentException("A resource of one open device cannot be used with another");
        }
    }

    @Override
    void destroy(long closing) {
        events.stop();
        context.close();
    }
}
