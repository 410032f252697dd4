package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Operations;
import io.reverbs.actors.Session;
import io.reverbs.actors.endpoint.Endpoint;
import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.peers.HeapRequests;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Payload;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Requests, or messages. Those large enough to go without a copy are kept in a buffer, as the manual advises. */
final class Messages extends Traffic {
    private final Operations target;
    private final boolean oneWay;
    private final @Nullable Buffer buffer;
    private final BufferSlice[] slices;
    private final MemorySegment memory;
    private final Payload small;
    private final @Nullable HeapRequests arrays;

    Messages(Session session, Trial trial) {
        super(session, trial);
        boolean large = trial.size() >= session.engine().settings().session().zeroCopyThreshold();
        byte[] bytes = new byte[large ? 0 : trial.size()];
        target = trial.workload().equals(Workloads.ENDPOINT)
                ? Endpoint.client(session.engine(), ReverbsSubject.SERVICE)
                        .to(session.info().peer())
                : this.session;
        oneWay = trial.workload().equals(Workloads.MESSAGE);
        buffer = large ? slots(session.engine(), trial) : null;
        slices = new BufferSlice[large ? trial.depth() : 0];
        for (int slot = 0; buffer != null && slot < slices.length; slot++) {
            slices[slot] = buffer.slice((long) slot * trial.size(), trial.size());
        }
        memory = buffer == null ? MemorySegment.ofArray(bytes) : buffer.segment();
        payload.write(memory, 0, 0);
        small = Payload.of(bytes);
        arrays = large || trial.api() == Api.LOOP ? null : new HeapRequests(trial, 0);
    }

    @Override
    boolean start(LoopSession loop, long sequence, OperationListener listener) {
        return oneWay
                ? loop.send(stamped(sequence), TIMEOUT, listener, sequence)
                : loop.request(stamped(sequence), TIMEOUT, listener, sequence);
    }

    @Override
    CompletionStage<?> start(long sequence) {
        if (arrays == null) {
            return oneWay ? target.send(stamped(sequence)) : target.request(stamped(sequence));
        }
        ByteString bytes = ByteString.fromArrayUnsafe(arrays.stamped(sequence));
        return oneWay ? target.send(bytes) : target.request(bytes);
    }

    @Override
    void close() {
        if (buffer != null) {
            buffer.release();
        }
    }

    private Payload stamped(long sequence) {
        if (buffer == null) {
            payload.stamp(memory, 0, sequence);
            return small;
        }
        BufferSlice slice = slices[slot(sequence)];
        payload.stamp(memory, slice.offset(), sequence);
        return slice;
    }
}
