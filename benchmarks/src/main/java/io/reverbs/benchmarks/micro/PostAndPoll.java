package io.reverbs.benchmarks.micro;

import static io.reverbs.verbs.SendBatch.SIGNALLED;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.CompletionQueue;
import io.reverbs.verbs.Device;
import io.reverbs.verbs.MemoryRegion;
import io.reverbs.verbs.ProtectionDomain;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairSpec;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import java.lang.foreign.Arena;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What the bindings add to one post and one poll: the ibverbs provider, over a library that does nothing. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class PostAndPoll {
    private static final int MESSAGE_BYTES = 64;

    private final ReverbsSettings settings = ReverbsSettings.defaults();
    private final Device device = new IbverbsProvider(settings.ibverbs(), StandIn.IDLE.compile()).open(_ -> {});
    private final ProtectionDomain domain = device.allocateDomain();
    private final CompletionChannel channel = device.createChannel();
    private final CompletionQueue queue = channel.createQueue(1);
    private final MemoryRegion region = domain.register(Arena.ofAuto().allocate(MESSAGE_BYTES), 0);
    private final QueuePair pair = domain.createQueuePair(new QueuePairSpec(queue, null, 1, 1, settings.queuePair()));
    private final SendBatch sends = new SendBatch(1, 1);
    private final CompletionBatch completions = new CompletionBatch(16);
    private long id;

    @Setup
    public void connect() {
        pair.toReadyToReceive(pair.toInit(0));
        pair.toReadyToSend();
        writeRequest();
    }

    @TearDown
    public void close() {
        pair.close();
        region.close();
        queue.close();
        channel.close();
        domain.close();
        device.close();
    }

    /** The two calls alone. */
    @Benchmark
    public int postAndPoll() {
        pair.post(sends);
        return queue.poll(completions);
    }

    /** Also writes the request and reads its completion, as a caller would. */
    @Benchmark
    public long writePostPollAndRead() {
        writeRequest();
        postAndPoll();
        return completions.status(0) == Status.SUCCESS ? completions.id(0) : -1;
    }

    private void writeRequest() {
        sends.clear();
        sends.send(id++).local(region, 0, MESSAGE_BYTES).flag(SIGNALLED);
    }
}
