package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.DeviceEvent;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Wire;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A device whose queue pairs run over {@code wire}, which it owns. */
public final class SoftDevice implements Device {
    private static final int FIRST_QUEUE_PAIR = 16;

    final Wire wire;
    final KeyTable keys;
    final Lifetime lifetime = new Lifetime("device");

    private final Consumer<DeviceEvent> events;
    private final List<SoftChannel> channels = new CopyOnWriteArrayList<>();
    private final Set<Integer> numbersInUse = ConcurrentHashMap.newKeySet();
    private final AtomicInteger numbersIssued = new AtomicInteger();

    public SoftDevice(Wire wire, Consumer<DeviceEvent> events) {
        this.wire = wire;
        this.events = events;
        this.keys = new KeyTable(wire);
    }

    @Override
    public String provider() {
        return "soft";
    }

    @Override
    public String name() {
        return wire.name();
    }

    @Override
    public Capabilities capabilities() {
        return Limits.CAPABILITIES;
    }

    @Override
    public Path path() {
        lifetime.checkOpen();
        return wire.path();
    }

    @Override
    public ProtectionDomain allocateDomain() {
        lifetime.retain();
        return new SoftDomain(this);
    }

    @Override
    public CompletionChannel createChannel() {
        lifetime.retain();
        try {
            SoftChannel channel = new SoftChannel(this, wire.openPort());
            channels.add(channel);
            return channel;
        } catch (RuntimeException e) {
            lifetime.release();
            throw e;
        }
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            wire.close();
        }
    }

    void raise(DeviceEvent.Kind kind, int queuePair) {
        events.accept(new DeviceEvent(kind, queuePair));
    }

    /** Returns once no channel can still be using the key. */
    void revoke(KeyTable.Entry entry) {
        keys.remove(entry);
        channels.forEach(SoftChannel::passThrough);
    }

    void forget(SoftChannel channel) {
        channels.remove(channel);
        lifetime.release();
    }

    int takeNumber() {
        int number;
        do {
            number = FIRST_QUEUE_PAIR
                    + Math.floorMod(numbersIssued.getAndIncrement(), Header.SEQUENCE_MASK - FIRST_QUEUE_PAIR);
        } while (!numbersInUse.add(number));
        return number;
    }

    void returnNumber(int number) {
        numbersInUse.remove(number);
    }
}
