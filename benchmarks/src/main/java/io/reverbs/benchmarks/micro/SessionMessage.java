package io.reverbs.benchmarks.micro;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.internal.EngineHandle;
import io.reverbs.actors.internal.Environment;
import io.reverbs.actors.internal.remoting.Remoting;
import io.reverbs.actors.internal.remoting.SystemEnvironment;
import io.reverbs.benchmarks.peers.PekkoSystems;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionHandler;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What one batched message costs from {@code tell} to the receiving handler, with no device in between. An engine has
 * a session to itself over the ibverbs provider, so one loop pays for both ends, the acknowledgements and the
 * stand-in's copy. The benchmark's thread spins while it waits, so this needs two cores.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class SessionMessage {
    private static final int MESSAGE_BYTES = 64;
    private static final int BATCH = 1024;
    private static final int PADDING = 16;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final String SERVICE = "micro";

    private final ActorSystem system = PekkoSystems.start(Map.of("pekko.actor.provider", "local"));
    private final Engine engine = startEngine((ExtendedActorSystem) system);
    private final Sender sender = new Sender();
    private final Receiver receiver = new Receiver();

    @SuppressWarnings("NullAway.Init")
    private Session session;

    @Setup
    public void connect() {
        engine.bind(SERVICE, _ -> receiver);
        session =
                engine.connect(engine.address(), SERVICE).toCompletableFuture().join();
    }

    @TearDown
    public void close() throws IOException {
        engine.stop().toCompletableFuture().join();
        PekkoSystems.closing(system).close();
    }

    /** Ends when the handler has had the whole batch, in order. */
    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void tellAndReceive() {
        long batches = receiver.batches;
        long start = System.nanoTime();
        session.onLoop(sender::tellBatch);
        while (receiver.batches == batches) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new IllegalStateException("A message of batch " + batches + " was refused, lost or out of order");
            }
            Thread.onSpinWait();
        }
    }

    /** Starts an engine in the environment that it has in production, but for the provider's library. */
    private static Engine startEngine(ExtendedActorSystem system) {
        ReverbsSettings settings = ReverbsSettings.defaults().withOverrides("provider = ibverbs, loop.count = 1");
        Provider provider = new IbverbsProvider(settings.ibverbs(), StandIn.LOOPBACK.compile());
        Environment real = new SystemEnvironment(system, new Remoting(system), settings, false);
        Environment environment = (Environment) Proxy.newProxyInstance(
                Environment.class.getClassLoader(),
                new Class<?>[] {Environment.class},
                (_, method, arguments) ->
                        method.getName().equals("provider") ? provider : method.invoke(real, arguments));
        return EngineHandle.start(system, settings, environment, null);
    }

    /** Numbers its messages. */
    private static final class Sender {
        private static final ValueLayout.OfLong NUMBER = JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

        private final byte[] bytes = new byte[MESSAGE_BYTES];
        private final MemorySegment view = MemorySegment.ofArray(bytes);
        private final Payload message = Payload.of(bytes);
        private long sent;

        void tellBatch(LoopSession session) {
            for (int i = 0; i < BATCH; i++) {
                view.set(NUMBER, 0, sent++);
                if (!session.tell(message)) {
                    throw new IllegalStateException("The session has no room for a batch");
                }
            }
        }
    }

    /** Counts messages for as long as each is the next one. */
    private static final class Receiver implements SessionHandler {
        /** Padded, so that the waiting thread does not read the cache line that every message writes. */
        private final long[] received = new long[2 * PADDING];

        private volatile long batches;

        @Override
        public void onMessage(LoopSession session, Message message) {
            if (message.length() != MESSAGE_BYTES || message.getLong(0) != received[PADDING]) {
                session.abort("message " + received[PADDING] + " was due, and another came");
            } else if (++received[PADDING] % BATCH == 0) {
                batches = received[PADDING] / BATCH;
            }
        }
    }
}
