package io.reverbs.actors.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferException;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** A store that keeps no bytes: it checks what is put against a seeded pattern, and generates what is got. */
final class Generated implements ObjectStore {
    /** A prime, so that no chunk repeats at a ring's distance. */
    private static final int PERIOD = 1_000_003;

    private final MemorySegment pattern;
    private final long size;

    Generated(long size) {
        byte[] bytes = new byte[PERIOD];
        new Random(PERIOD).nextBytes(bytes);
        this.pattern = MemorySegment.ofArray(bytes);
        this.size = size;
    }

    int crc32c() {
        CRC32C crc = new CRC32C();
        for (long at = 0; at < size; at += PERIOD) {
            crc.update(patternAt(at, size - at).asByteBuffer());
        }
        return (int) crc.getValue();
    }

    /** @param passing is told each position that the source reaches */
    ObjectSource source(Consumer<Long> passing) {
        return new ObjectSource() {
            private long at;

            @Override
            public long length() {
                return size;
            }

            @Override
            public CompletionStage<Integer> read(MemorySegment into) {
                MemorySegment next = patternAt(at, Math.min(into.byteSize(), size - at));
                into.copyFrom(next);
                at += next.byteSize();
                passing.accept(at);
                return completedFuture(next.byteSize() == 0 ? END : (int) next.byteSize());
            }
        };
    }

    ObjectSink sink(Consumer<Long> passing) {
        return new ObjectSink() {
            private long at;

            @Override
            public CompletionStage<?> write(MemorySegment bytes) {
                for (MemorySegment rest = bytes; rest.byteSize() > 0; ) {
                    MemorySegment expected = patternAt(at, rest.byteSize());
                    if (expected.mismatch(rest.asSlice(0, expected.byteSize())) >= 0) {
                        throw new IllegalStateException("Wrong bytes after " + at);
                    }
                    rest = rest.asSlice(expected.byteSize());
                    at += expected.byteSize();
                }
                passing.accept(at);
                return completedFuture(null);
            }

            @Override
            public CompletionStage<byte[]> commit(long length, int crc32c) {
                return completedFuture(Long.toString(at).getBytes(UTF_8));
            }

            @Override
            public void abort(TransferException cause) {}
        };
    }

    @Override
    public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
        return completedFuture(source(_ -> {}));
    }

    @Override
    public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
        return completedFuture(sink(_ -> {}));
    }

    private MemorySegment patternAt(long position, long most) {
        return pattern.asSlice(position % PERIOD, Math.min(most, PERIOD - position % PERIOD));
    }
}
