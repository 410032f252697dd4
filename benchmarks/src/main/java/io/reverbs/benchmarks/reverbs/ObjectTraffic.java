package io.reverbs.benchmarks.reverbs;

import static java.util.concurrent.CompletableFuture.completedStage;

import io.reverbs.actors.Acceptor;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.benchmarks.harness.Api;
import io.reverbs.benchmarks.harness.Payload;
import io.reverbs.benchmarks.harness.RunFailure;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.streams.ObjectStreams;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** Puts or gets one object again and again, from memory. The receiving end compares every byte. */
final class ObjectTraffic extends Traffic {
    private static final String KEY = "object";

    private final ActorSystem system;
    private final TransferClient client;
    private final byte[] object;

    ObjectTraffic(Session session, ActorSystem system, Trial trial) {
        super(session, trial);
        this.system = system;
        client = Transfers.client(session);
        object = object(trial);
    }

    static Acceptor server(Engine engine, Trial trial) {
        byte[] object = object(trial);
        return Transfers.server(engine, new ObjectStore() {
            @Override
            public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                return completedStage(ObjectSources.bytes(object));
            }

            @Override
            public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                return completedStage(new Comparer(object));
            }
        });
    }

    @Override
    CompletionStage<?> start(long sequence) {
        boolean put = trial.workload().equals(Workloads.PUT);
        if (trial.api() == Api.STREAM) {
            return put ? putStream() : getStream();
        }
        return (put ? client.put(KEY, ObjectSources.bytes(object)) : client.get(KEY, new Comparer(object))).result();
    }

    private CompletionStage<?> putStream() {
        return Source.single(ByteString.fromArrayUnsafe(object))
                .runWith(ObjectStreams.of(client).put(KEY, ByteRange.ALL, object.length), system);
    }

    private CompletionStage<?> getStream() {
        Comparer comparer = new Comparer(object);
        return ObjectStreams.of(client)
                .get(KEY)
                .runForeach(bytes -> comparer.compare(MemorySegment.ofBuffer(bytes.asByteBuffer())), system)
                .thenCompose(_ -> comparer.commit(object.length, 0));
    }

    private static byte[] object(Trial trial) {
        byte[] bytes = new byte[trial.size()];
        new Payload(trial.size()).write(MemorySegment.ofArray(bytes), 0, 0);
        return bytes;
    }

    private static final class Comparer implements ObjectSink {
        private final MemorySegment expected;
        private long position;

        Comparer(byte[] object) {
            expected = MemorySegment.ofArray(object);
        }

        void compare(MemorySegment bytes) {
            if (bytes.mismatch(expected.asSlice(position, bytes.byteSize())) >= 0) {
                throw new RunFailure("an object differs after byte " + position);
            }
            position += bytes.byteSize();
        }

        @Override
        public CompletionStage<?> write(MemorySegment bytes) {
            compare(bytes);
            return completedStage(position);
        }

        @Override
        public CompletionStage<byte[]> commit(long length, int crc32c) {
            if (position != expected.byteSize()) {
                throw new RunFailure("an object ended after " + position + " bytes");
            }
            return completedStage(new byte[0]);
        }

        @Override
        public void abort(TransferException cause) {}
    }
}
