package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Session;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.Payload;
import io.reverbs.engine.SessionEvent;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;

/** Grants, connects and rebuilds, one at a time. Each is several steps, so they are always driven through stages. */
final class Lifecycle extends Traffic {
    private final Buffer buffer;
    private final MemorySegment memory;
    private volatile CompletableFuture<Done> rebuilt = new CompletableFuture<>();

    Lifecycle(Session session, Trial trial) {
        super(session, trial);
        buffer = slots(session.engine(), trial);
        memory = buffer.segment();
        session.engine().watch(event -> {
            if (event instanceof SessionEvent.Rebuilt && event.session().equals(session.info())) {
                rebuilt.complete(Done.done());
            }
        });
    }

    @Override
    CompletionStage<?> start(long sequence) {
        if (trial.workload().equals(Workloads.CONNECT)) {
            return connect();
        }
        payload.stamp(memory, 0, sequence);
        if (trial.workload().equals(Workloads.GRANT)) {
            return session.grant(buffer.all(), GrantTerms.READ)
                    .thenCompose(
                            grant -> session.request(Payload.of(grant.address().toBytes()))
                                    .thenCompose(reply -> grant.revoke().thenApply(_ -> reply)));
        }
        rebuilt = new CompletableFuture<>();
        CompletionStage<?> reply = rebuilt.thenCompose(_ -> session.request(buffer.all()));
        session.breakLane(0);
        return reply;
    }

    @Override
    void close() {
        buffer.release();
    }

    /** Every new session starts again at message 0. */
    private CompletionStage<Done> connect() {
        return session.engine()
                .connect(session.info().peer(), ReverbsSubject.SERVICE)
                .thenCompose(opened -> opened.request(buffer.all())
                        .thenAccept(reply -> io.reverbs.benchmarks.harness.Payload.REPLY.check(
                                MemorySegment.ofArray(reply.toArrayUnsafe()), 0, reply.size(), 0))
                        .thenCompose(_ -> opened.close()))
                .thenApply(_ -> Done.done());
    }
}
