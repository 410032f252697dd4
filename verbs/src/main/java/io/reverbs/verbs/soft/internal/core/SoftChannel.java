package io.reverbs.verbs.soft.internal.core;

import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.soft.internal.wire.Header;
import io.reverbs.verbs.soft.internal.wire.Port;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Drives the queue pairs of its completion queues. Its lock owns them all, and what they share to stay small. */
final class SoftChannel implements CompletionChannel {
    final SoftDevice device;
    final Port port;
    final Header outgoing = new Header();
    final Span span = new Span();
    final Timers timers;

    private final Lifetime lifetime = new Lifetime("completion channel");
    private final TicketLock lock = new TicketLock();
    private final AtomicBoolean notified = new AtomicBoolean();
    private final List<SoftCompletionQueue> queues = new ArrayList<>();
    private final ArrayDeque<Connection> owingAcks = new ArrayDeque<>();
    private final ArrayDeque<Request> spareRequests = new ArrayDeque<>();
    private long served;
    private boolean receivedInPass;
    private boolean sleeping;

    SoftChannel(SoftDevice device, Port port) {
        this.device = device;
        this.port = port;
        this.timers = new Timers(device.wire);
    }

    @Override
    public CompletionQueue createQueue(int capacity) {
        Limits.check("Creating a completion queue", "the capacity", capacity, 1, Limits.COMPLETIONS);
        lifetime.retain();
        SoftCompletionQueue queue = new SoftCompletionQueue(this, capacity);
        locked(() -> queues.add(queue));
        return queue;
    }

    @Override
    public void await(long timeoutNanos) {
        lock.lock();
        try {
            lifetime.checkOpen();
            sendAcks();
            long nanos = Math.min(timeoutNanos, timers.nanosToNext());
            if (!notified.get() && nanos > 0 && !sleeping && port.prepareToSleep()) {
                sleep(nanos);
            }
            if (lifetime.isOpen()) {
                progress();
            }
            notified.set(false);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public long served() {
        return served;
    }

    @Override
    public void wakeUp() {
        if (!notified.getAndSet(true)) {
            port.wakeUp();
        }
    }

    @Override
    public void close() {
        if (lifetime.close()) {
            locked(port::close);
            device.forget(this);
        }
    }

    void enter() {
        lock.lock();
    }

    /** Wakes a thread that sleeps here, since the caller may have changed what it should wait for. */
    void leave() {
        boolean wake = sleeping;
        lock.unlock();
        if (wake) {
            port.wakeUp();
        }
    }

    /** For control calls, which may allocate. */
    void locked(Runnable action) {
        enter();
        try {
            action.run();
        } finally {
            leave();
        }
    }

    /** Returns once whatever was running under the lock has ended. */
    void passThrough() {
        lock.lock();
        lock.unlock();
    }

    /** One pass over all that can move. */
    void progress() {
        sendAcks();
        receivedInPass = false;
        port.poll();
        timers.fireDue();
        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).endPass();
        }
    }

    void countServed() {
        served++;
    }

    void notifyWaiter() {
        notified.set(true);
    }

    void receiveCompleted() {
        receivedInPass = true;
    }

    /** Whether the application has yet to see receives of this pass, and so may be about to post more. */
    boolean mayGetReceivesSoon() {
        return receivedInPass;
    }

    void acknowledgeLater(Connection connection) {
        owingAcks.add(connection);
    }

    Request takeRequest() {
        Request spare = spareRequests.pollLast();
        return spare == null ? new Request() : spare;
    }

    void recycle(Request request) {
        request.forget();
        if (spareRequests.size() < Limits.DEPTH) {
            spareRequests.addLast(request);
        }
    }

    void forget(SoftCompletionQueue queue) {
        locked(() -> queues.remove(queue));
        lifetime.release();
    }

    private void sendAcks() {
        for (Connection owing = owingAcks.poll(); owing != null; owing = owingAcks.poll()) {
            owing.acknowledgeNow();
        }
    }

    private void sleep(long nanos) {
        sleeping = true;
        lock.unlock();
        try {
            port.sleep(nanos);
        } finally {
            lock.lock();
            sleeping = false;
        }
    }
}
