package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Window;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.EngineAddress;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationListener;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.util.ByteString;

/** One session's operations of one workload, whichever API drives them. One thread at a time uses it. */
abstract class Traffic {
    static final Duration TIMEOUT = Duration.ofMinutes(5);

    final Session session;
    final Trial trial;
    final Payload payload;

    Traffic(Session session, Trial trial) {
        this.session = session.withTimeout(TIMEOUT);
        this.trial = trial;
        this.payload = new Payload(trial.size());
    }

    static Traffic open(Engine engine, ActorSystem system, EngineAddress server, Trial trial) {
        Session session = join(engine.connect(server, ReverbsSubject.SERVICE));
        if (Workloads.TRANSFERS.contains(trial.workload())) {
            return new ObjectTraffic(session, system, trial);
        }
        if (Workloads.ONE_SIDED.contains(trial.workload())) {
            return new OneSided(session, trial);
        }
        return Workloads.LIFECYCLE.contains(trial.workload())
                ? new Lifecycle(session, trial)
                : new Messages(session, trial);
    }

    /** A buffer with a message, numbered as its slot, for each operation in flight. */
    static Buffer slots(Engine engine, Trial trial) {
        Buffer buffer = join(engine.lease((long) trial.size() * trial.depth()));
        if (!trial.workload().equals(Workloads.ATOMIC)) {
            Payload payload = new Payload(trial.size());
            for (int slot = 0; slot < trial.depth(); slot++) {
                payload.write(buffer.segment(), (long) slot * trial.size(), slot);
            }
        }
        return buffer;
    }

    static <T> T join(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }

    /** Starts an operation with its sequence number as its context. */
    boolean start(LoopSession loop, long sequence, OperationListener listener) {
        throw new UnsupportedOperationException(trial.workload() + " is driven through stages");
    }

    abstract CompletionStage<?> start(long sequence);

    /** Checks what an operation that has no reply has done. */
    void check(long sequence, long value) {}

    /** Checks the result of a stage, and completes its operation. */
    final void finish(Window window, Object result) {
        if (result instanceof ByteString reply) {
            window.reply(MemorySegment.ofArray(reply.toArrayUnsafe()), 0, reply.size());
        } else {
            check(window.completed(), result instanceof Long value ? value : 0);
            window.complete();
        }
    }

    /** After the last operation. */
    void close() {}

    final int slot(long sequence) {
        return (int) (sequence % trial.depth());
    }
}
