package io.reverbs.verbs.ibverbs.internal;

import static io.reverbs.verbs.VerbsException.ENOMEM;
import static io.reverbs.verbs.VerbsException.EPERM;

import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.cm.Acceptor;
import io.reverbs.verbs.cm.ConnectSpec;
import io.reverbs.verbs.cm.Connection;
import io.reverbs.verbs.cm.ConnectionListener;
import io.reverbs.verbs.cm.ConnectionManager;
import io.reverbs.verbs.cm.ConnectionRequest;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import io.reverbs.verbs.ibverbs.internal.Abi.RdmaEventChannel;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connection manager's thread. It makes every rdma_cm call, so no id is destroyed with an event unacknowledged. */
public final class CmLoop implements ConnectionManager {
    private static final Logger LOG = LoggerFactory.getLogger(CmLoop.class);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

    /** What an id's events go to. Called on the loop's thread. */
    interface Handler {
        void handle(CmEvent event);

        /** The manager stops: because it was closed, or with the failure of its channel. */
        void abort(@Nullable RuntimeException failure);
    }

    /** A task at a time on the loop's clock. */
    record Timer(long dueNanos, long sequence, Runnable task) {}

    final Librdmacm cm;
    private final long channel;
    private final Sleeper sleeper;
    private final Thread thread =
            Thread.ofPlatform().daemon().name("reverbs-cm").unstarted(this::run);
    private final long origin = System.nanoTime();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean closed;

    // Only the loop's thread touches these.
    private final Map<Long, Handler> handlers = new HashMap<>();
    private final NavigableSet<Timer> timers =
            new TreeSet<>(Comparator.comparingLong(Timer::dueNanos).thenComparingLong(Timer::sequence));
    private long timersStarted;

    private CmLoop(Librdmacm cm, long channel) {
        this.cm = cm;
        this.channel = channel;
        this.sleeper = new Sleeper(new Struct(channel).i32(RdmaEventChannel.FD));
    }

    public static CmLoop start() {
        SymbolLookup library = Library.RDMACM.load();
        Librdmacm cm = new Librdmacm(library);
        NativeFunction.Outcome channel = cm.createEventChannel.call();
        if (channel.value() == 0) {
            throw new UnavailableException(
                    channel.errno() == Abi.EACCES || channel.errno() == EPERM ? Step.PERMISSION : Step.KERNEL_SUPPORT,
                    cm.createEventChannel.name(),
                    channel.errno(),
                    "rdma_cm needs an RDMA device, the rdma_ucm module, and access to /dev/infiniband/rdma_cm");
        }
        try {
            CmLoop loop = new CmLoop(cm, channel.value());
            loop.thread.start();
            return loop;
        } catch (RuntimeException e) {
            cm.destroyEventChannel.call(channel.value());
            throw e;
        }
    }

    @Override
    public Connection connect(ConnectSpec spec, Function<String, QueuePair> queuePair, ConnectionListener listener) {
        CmConnection connection = new CmConnection(
                this, spec.destination(), new EarlyReceives(spec.earlyReceives(), spec.maxSegments()), listener);
        long deadline = deadlineAfter(spec.timeout());
        requireOpen(submit(() -> connection.connect(spec, queuePair, deadline)));
        return connection;
    }

    @Override
    public Acceptor listen(
            InetSocketAddress address, int backlog, Duration timeout, Consumer<ConnectionRequest> requests) {
        if (address.isUnresolved() || backlog < 1 || !timeout.isPositive()) {
            throw new IllegalArgumentException("Listening takes an IP address, and a positive backlog and timeout");
        }
        Supplier<Acceptor> listen = () -> CmAcceptor.listen(this, address, backlog, timeout, requests);
        try {
            return isCurrent()
                    ? listen.get()
                    : CompletableFuture.supplyAsync(listen, task -> requireOpen(submit(task)))
                            .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        refuseTasks();
        if (!isCurrent()) {
            ended.join();
        }
    }

    boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    /** Returns false if the manager is closed. Otherwise the task will run. */
    synchronized boolean submit(Runnable task) {
        if (closed) {
            return false;
        }
        tasks.add(task);
        sleeper.wakeUp();
        return true;
    }

    static void requireOpen(boolean submitted) {
        if (!submitted) {
            throw new IllegalStateException("The connection manager is closed");
        }
    }

    long deadlineAfter(Duration timeout) {
        return now() + Collections.min(List.of(timeout, LONGEST_TIMEOUT)).toNanos();
    }

    /** At least 1. */
    int millisUntil(long deadline) {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - now()));
    }

    Timer schedule(long deadline, Runnable task) {
        Timer timer = new Timer(deadline, timersStarted++, task);
        timers.add(timer);
        return timer;
    }

    void cancel(Timer timer) {
        timers.remove(timer);
    }

    CmId createId() {
        try (Arena arena = Arena.ofConfined()) {
            Struct id = Struct.allocate(arena, Long.BYTES);
            cm.createId.status(channel, id.address(), 0, Abi.RDMA_PS_TCP);
            return new CmId(cm, id.i64(0));
        }
    }

    void register(CmId id, Handler handler) {
        handlers.put(id.address, handler);
    }

    void destroy(CmId id) {
        if (id.isOpen()) {
            handlers.remove(id.address);
            id.close();
        }
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private synchronized void refuseTasks() {
        closed = true;
        sleeper.wakeUp();
    }

    private void run() {
        RuntimeException failure = null;
        try (Arena arena = Arena.ofConfined()) {
            Struct eventPointer = Struct.allocate(arena, Long.BYTES);
            while (!closed) {
                turn(eventPointer);
            }
        } catch (RuntimeException e) {
            LOG.error("The connection manager failed", e);
            failure = e;
        } finally {
            stop(failure);
        }
    }

    /** One of each kind of work, so that a flood of one kind cannot hold up the others. */
    private void turn(Struct eventPointer) {
        Runnable task = tasks.poll();
        if (task != null) {
            task.run();
        }
        if (!timers.isEmpty() && timers.first().dueNanos() <= now()) {
            timers.removeFirst().task().run();
        }
        long untilTimer = timers.isEmpty() ? Long.MAX_VALUE : timers.first().dueNanos() - now();
        if (sleeper.await(tasks.isEmpty() ? untilTimer : 0)) {
            takeEvent(eventPointer);
        }
    }

    private void takeEvent(Struct eventPointer) {
        NativeFunction.Outcome outcome = cm.getEvent.call(channel, eventPointer.address());
        if ((int) outcome.value() != 0) {
            if (outcome.errno() == Abi.EAGAIN || outcome.errno() == ENOMEM) {
                return;
            }
            throw cm.getEvent.failure(outcome.errno());
        }
        CmEvent event = CmEvent.copyOf(eventPointer.follow(0));
        cm.ackEvent.call(eventPointer.i64(0));
        Objects.requireNonNull(handlers.get(event.target())).handle(event);
    }

    private void stop(@Nullable RuntimeException failure) {
        try (sleeper) {
            refuseTasks();
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                task.run();
            }
            while (!handlers.isEmpty()) {
                List.copyOf(handlers.values()).forEach(handler -> handler.abort(failure));
            }
            cm.destroyEventChannel.call(channel);
        } finally {
            ended.complete(true);
        }
    }
}
