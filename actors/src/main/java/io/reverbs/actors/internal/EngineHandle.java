package io.reverbs.actors.internal;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.EngineStats;
import io.reverbs.actors.LogEntry;
import io.reverbs.actors.Registration;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.plain.PlainConnections;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.Authenticator;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.CloseReason;
import io.reverbs.engine.Counter;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.internal.PeerText;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.engine.internal.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** An engine for any thread. */
public final class EngineHandle implements Engine {
    private static final int MAX_NAME = 128;

    private final EngineContext context;
    /** Apart from the mailbox, so that those that the actor never takes can still be failed. */
    private final Queue<Dial> dials = new ConcurrentLinkedQueue<>();

    private final CompletableFuture<ActorRef<EngineActor.Command>> actor = new CompletableFuture<>();
    private volatile String provider = "";
    private volatile @Nullable PlainConnections plain;
    private volatile boolean refusing;

    private EngineHandle(
            ActorSystem system,
            ReverbsSettings settings,
            Environment environment,
            @Nullable Authenticator authenticator) {
        this.context = new EngineContext(this, system, settings, environment, authenticator);
    }

    /** Opens the device, and blocks to do so. With no authenticator the settings' secrets serve. */
    public static EngineHandle start(
            ActorSystem system,
            ReverbsSettings settings,
            Environment environment,
            @Nullable Authenticator authenticator) {
        EngineHandle handle = new EngineHandle(system, settings, environment, authenticator);
        handle.start(system);
        return handle;
    }

    /** For the features that are built on an engine from inside the library. */
    public EngineContext context() {
        return context;
    }

    public PlainConnections plainConnections() {
        return Objects.requireNonNull(plain);
    }

    @Override
    public EngineAddress address() {
        return context.address;
    }

    @Override
    public ReverbsSettings settings() {
        return context.settings;
    }

    @Override
    public String provider() {
        return provider;
    }

    @Override
    public Registration bind(String service, Acceptor acceptor) {
        if (context.services.putIfAbsent(checkName("service", service), acceptor) != null) {
            throw new IllegalStateException("The service " + service + " is bound already");
        }
        return () -> context.services.remove(service, acceptor);
    }

    @Override
    public CompletionStage<Session> connect(
            EngineAddress peer, String service, Acceptor acceptor, ConnectOptions options) {
        checkName("principal", options.principal());
        Dial dial = new Dial(
                Objects.requireNonNull(peer),
                checkName("service", service),
                Objects.requireNonNull(acceptor),
                options,
                new CompletableFuture<>());
        dials.add(dial);
        if (refusing) {
            refuseDials();
        } else {
            tell(new EngineActor.Dials());
        }
        return dial.result();
    }

    @Override
    public CompletionStage<Buffer> lease(long size) {
        Throwable origin = context.pool.leaks().origin();
        CompletableFuture<Buffer> result = new CompletableFuture<>();
        Runnable withdraw = context.pool.lease(
                size,
                true,
                context.mainLoop()::callBack,
                lease -> handOver(lease.wipe().takenAt(origin), result),
                result::completeExceptionally);
        var _ = result.whenComplete((_, _) -> withdraw.run()); // The caller may cancel.
        return result;
    }

    @Override
    public Optional<Buffer> tryLease(long size) {
        return Optional.ofNullable(context.pool.tryLease(size))
                .map(lease -> lease.wipe().takenAt(context.pool.leaks().origin()));
    }

    @Override
    public CompletionStage<Buffer> register(MemorySegment memory) {
        Throwable origin = context.pool.leaks().origin();
        CompletableFuture<Buffer> result = new CompletableFuture<>();
        Loop loop = context.mainLoop();
        loop.offload(
                () -> context.pool.register(memory).takenAt(origin),
                lease -> loop.callBack(() -> handOver(lease, result)),
                failure -> loop.callBack(() -> result.completeExceptionally(failure)));
        return result;
    }

    @Override
    public Registration watch(Consumer<SessionEvent> listener) {
        return context.watchers.add(listener);
    }

    @Override
    public Registration logTo(Level least, Consumer<LogEntry> sink) {
        return context.log.install(Objects.requireNonNull(least), Objects.requireNonNull(sink));
    }

    @Override
    public List<Session> sessions() {
        return context.allSessions().stream()
                .map(SessionHome::handle)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public EngineStats stats() {
        Map<Counter, Long> counters = new EnumMap<>(Counter.class);
        for (Counter counter : Counter.values()) {
            counters.put(
                    counter,
                    context.loops.stream()
                            .mapToLong(loop -> loop.count(counter))
                            .sum());
        }
        MemoryPool.Usage memory = context.pool.usage();
        return new EngineStats(
                Collections.unmodifiableMap(counters),
                context.admission.sessions().used(),
                context.admission.queuePairs().used(),
                context.admission.staging().used(),
                context.admission.ready().used(),
                memory.registeredBytes(),
                memory.leasedBytes(),
                memory.leases(),
                memory.waiting(),
                longest(Loop::longestTurnNanos),
                longest(Loop::longestRecentTurnNanos));
    }

    @Override
    public CompletionStage<Done> stop() {
        tell(new EngineActor.Stop());
        return whenStopped();
    }

    @Override
    public CompletionStage<Done> whenStopped() {
        return context.stopped.thenApply(_ -> Done.done());
    }

    void takeDials(Consumer<Dial> taker) {
        for (Dial dial; (dial = dials.poll()) != null; ) {
            taker.accept(dial);
        }
    }

    void refuseDials() {
        refusing = true;
        takeDials(dial -> dial.fail(context, CloseReason.ENGINE_STOPPED, "this engine has stopped"));
    }

    private void start(ActorSystem system) {
        DeviceKeeper keeper;
        try {
            context.environment.open(new Environment.Inbox() {
                @Override
                public void onControl(byte[] message) {
                    tell(new EngineActor.FromPeer(message));
                }

                @Override
                public void onMemberRemoved(String address, int node) {
                    tell(new EngineActor.MemberRemoved(address, node));
                }
            });
            keeper = new DeviceKeeper(context, (opening, event) -> tell(new EngineActor.FromDevice(opening, event)));
        } catch (RuntimeException failure) {
            context.dissolve();
            throw failure;
        }
        OpenDevice device = Objects.requireNonNull(keeper.device());
        plain = new PlainDesk(context, keeper, this::tell);
        provider = device.device.provider();
        context.log.transition(
                EngineLog.Transition.STARTED,
                "Started at " + context.address + " on " + provider + " device " + device.device.name());
        String name = "reverbs-" + context.settings.name() + "-" + Long.toHexString(context.environment.incarnation());
        try {
            actor.complete(
                    Adapter.toTyped(system).systemActorOf(EngineActor.create(this, keeper), name, context.onLoop(0)));
        } catch (RuntimeException systemIsTerminating) {
            context.mainLoop().execute(keeper::shutDown);
            throw systemIsTerminating;
        }
    }

    private Duration longest(ToLongFunction<Loop> nanos) {
        return Duration.ofNanos(context.loops.stream().mapToLong(nanos).max().orElseThrow());
    }

    private void tell(EngineActor.Command command) {
        var _ = actor.thenAccept(started -> started.tell(command));
    }

    private static void handOver(Lease lease, CompletableFuture<Buffer> result) {
        if (!result.complete(lease)) {
            lease.release(); // The caller has cancelled.
        }
    }

    public static String checkName(String kind, String name) {
        if (name.isEmpty() || name.length() > MAX_NAME || !PeerText.clean(name).equals(name)) {
            throw new IllegalArgumentException("A " + kind + "'s name is 1 to " + MAX_NAME + " printable characters");
        }
        return name;
    }
}
