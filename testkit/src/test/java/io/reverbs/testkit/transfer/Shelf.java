package io.reverbs.testkit.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.actors.transfer.ObjectSinks;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A store in memory, which a test can hold up at any step and which counts what is left open. */
final class Shelf implements ObjectStore {
    private static final CompletableFuture<Void> OPEN = completedFuture(null);

    final Map<String, byte[]> objects = new HashMap<>();
    CompletableFuture<Void> opening = OPEN;
    CompletableFuture<Void> reading = OPEN;
    CompletableFuture<Void> writing = OPEN;
    CompletableFuture<Void> committing = OPEN;
    /** Makes sources change each chunk after it has been summed. */
    boolean corrupting;

    int opened;
    int unclosed;
    int commits;
    long written;
    long offered;
    MemorySegment lastOffered = MemorySegment.NULL;

    @Override
    public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
        opened++;
        byte[] object = objects.get(request.key());
        if (object == null) {
            throw new TransferException(TransferOutcome.NOT_FOUND, request.key());
        }
        return opening.thenApply(_ -> watched(ObjectSources.bytes(object, request.range())));
    }

    @Override
    public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
        opened++;
        return opening.thenApply(_ -> sink(request.key()));
    }

    ObjectSource watched(ObjectSource source) {
        unclosed++;
        return new ObjectSource() {
            @Override
            public long length() {
                return source.length();
            }

            @Override
            public CompletionStage<Integer> read(MemorySegment into) {
                offered += into.byteSize();
                if (corrupting) {
                    lastOffered.fill((byte) 7);
                }
                lastOffered = into;
                return reading.thenCompose(_ -> source.read(into));
            }

            @Override
            public void close() {
                unclosed--;
            }
        };
    }

    ObjectSink sink(String key) {
        unclosed++;
        ObjectSink gathering = ObjectSinks.bytes(Integer.MAX_VALUE);
        return new ObjectSink() {
            @Override
            public CompletionStage<?> write(MemorySegment bytes) {
                written += bytes.byteSize();
                return writing.thenCompose(_ -> gathering.write(bytes));
            }

            @Override
            public CompletionStage<byte[]> commit(long length, int crc32c) {
                commits++;
                return committing
                        .thenCompose(_ -> gathering.commit(length, crc32c))
                        .thenApply(bytes -> {
                            unclosed--;
                            objects.put(key, bytes);
                            return ("stored " + key).getBytes(UTF_8);
                        });
            }

            @Override
            public void abort(TransferException cause) {
                unclosed--;
            }
        };
    }
}
