package io.reverbs.benchmarks.reverbs;

import io.reverbs.actors.Session;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import io.reverbs.engine.Buffer;
import io.reverbs.engine.BufferSlice;
import io.reverbs.engine.Chain;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.OperationListener;
import io.reverbs.engine.Payload;
import io.reverbs.engine.RemoteAddress;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;

/**
 * Reads, writes, atomics and chains on a grant of the server's. Each read and atomic is checked as it completes, each
 * chain by the server, and the last writes are read back.
 */
final class OneSided extends Traffic {
    private enum Kind {
        READ,
        WRITE,
        ATOMIC,
        CHAIN
    }

    private final Kind kind;
    private final Buffer buffer;
    private final MemorySegment memory;
    private final BufferSlice[] local;
    private final RemoteAddress[] remote;
    private final Chain[] chains;
    private long started;

    OneSided(Session session, Trial trial) {
        super(session, trial);
        Workload workload = trial.workload();
        kind = Kind.values()[Workloads.ONE_SIDED.indexOf(workload)];
        buffer = slots(session.engine(), trial);
        memory = buffer.segment();
        RemoteAddress grant =
                RemoteAddress.fromBytes(join(session.request(Payload.EMPTY)).toArray());
        local = new BufferSlice[trial.depth()];
        remote = new RemoteAddress[trial.depth()];
        chains = new Chain[trial.depth()];
        for (int slot = 0; slot < trial.depth(); slot++) {
            local[slot] = buffer.slice((long) slot * trial.size(), trial.size());
            remote[slot] = grant.plus(local[slot].offset());
            chains[slot] = Chain.start().write(local[slot], remote[slot]).thenNotify(Payload.EMPTY);
        }
    }

    @Override
    boolean start(LoopSession loop, long sequence, OperationListener listener) {
        int slot = prepare(sequence);
        return switch (kind) {
            case READ -> loop.read(remote[slot], local[slot], TIMEOUT, listener, sequence);
            case WRITE -> loop.write(local[slot], remote[slot], TIMEOUT, listener, sequence);
            case ATOMIC -> loop.fetchAndAdd(remote[0], 1, TIMEOUT, listener, sequence);
            case CHAIN -> loop.run(chains[slot], TIMEOUT, listener, sequence);
        };
    }

    @Override
    CompletionStage<?> start(long sequence) {
        int slot = prepare(sequence);
        return switch (kind) {
            case READ -> session.read(remote[slot], local[slot]);
            case WRITE -> session.write(local[slot], remote[slot]);
            case ATOMIC -> session.fetchAndAdd(remote[0], 1);
            case CHAIN -> session.run(chains[slot]);
        };
    }

    @Override
    void check(long sequence, long value) {
        if (kind == Kind.READ) {
            payload.check(memory, local[slot(sequence)].offset(), trial.size(), slot(sequence), sequence);
        } else if (kind == Kind.ATOMIC && value != sequence) {
            throw new RunFailure("atomic " + sequence + " found the counter at " + value);
        }
    }

    @Override
    void close() {
        try (buffer) {
            if (kind == Kind.WRITE) {
                memory.fill((byte) 0);
                join(session.read(remote[0], buffer.all()));
                for (long last = Math.max(0, started - trial.depth()); last < started; last++) {
                    payload.check(memory, local[slot(last)].offset(), trial.size(), last, 0);
                }
            }
        }
    }

    /** Stamps the slot: with what a write carries, or with what a read must replace. */
    private int prepare(long sequence) {
        int slot = slot(sequence);
        started = sequence + 1;
        if (kind != Kind.ATOMIC) {
            payload.stamp(memory, local[slot].offset(), kind == Kind.READ ? ~slot : sequence);
        }
        return slot;
    }
}
