package io.reverbs.actors.transfer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Ready-made sources, each for one transfer. Making one never blocks. */
public final class ObjectSources {
    private ObjectSources() {}

    /** The array is not copied: leave it alone until the transfer ends. */
    public static ObjectSource bytes(byte[] bytes) {
        return bytes(bytes, ByteRange.ALL);
    }

    public static ObjectSource bytes(byte[] bytes, ByteRange range) {
        long length = range.lengthIn(bytes.length);
        return new FromMemory(MemorySegment.ofArray(bytes).asSlice(range.offset(), length));
    }

    /** A file that is missing fails the transfer as {@link TransferOutcome#NOT_FOUND}. A pipe is read to its end. */
    public static ObjectSource file(Path path) {
        return file(path, ByteRange.ALL);
    }

    public static ObjectSource file(Path path, ByteRange range) {
        return new FromFile(path, range);
    }

    /** Reads to the end of the stream, and closes it. */
    public static ObjectSource stream(InputStream stream) {
        return channel(Channels.newChannel(stream), ObjectSource.UNKNOWN_LENGTH);
    }

    /** Reads {@code length} bytes from a blocking channel, or all with {@link ObjectSource#UNKNOWN_LENGTH}; closes it. */
    public static ObjectSource channel(ReadableByteChannel channel, long length) {
        return new FromChannel(channel, length);
    }

    private static final class FromMemory implements ObjectSource {
        private final MemorySegment memory;
        private long position;

        FromMemory(MemorySegment memory) {
            this.memory = memory;
        }

        @Override
        public long length() {
            return memory.byteSize();
        }

        @Override
        public CompletionStage<Integer> read(MemorySegment into) {
            int count = (int) Math.min(into.byteSize(), memory.byteSize() - position);
            MemorySegment.copy(memory, position, into, 0, count);
            position += count;
            return completedFuture(count == 0 ? END : count);
        }
    }

    private static final class FromChannel implements ObjectSource {
        private final ReadableByteChannel channel;
        private final long length;
        private long left;

        FromChannel(ReadableByteChannel channel, long length) {
            this.channel = channel;
            this.length = length;
            this.left = length == UNKNOWN_LENGTH ? Long.MAX_VALUE : length;
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public CompletionStage<Integer> read(MemorySegment into) {
            try {
                int count = left == 0
                        ? END
                        : channel.read(
                                into.asSlice(0, Math.min(into.byteSize(), left)).asByteBuffer());
                left = count == END ? 0 : left - count;
                return completedFuture(count);
            } catch (IOException failure) {
                return failedFuture(failure);
            }
        }

        @Override
        public void close() {
            try {
                channel.close();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    /** Opens its file at the first call, which comes off the loops. */
    private static final class FromFile implements ObjectSource {
        private final Path path;
        private final ByteRange range;
        private @Nullable FileChannel file;
        private @Nullable ObjectSource opened;

        FromFile(Path path, ByteRange range) {
            this.path = path;
            this.range = range;
        }

        @Override
        public long length() {
            return opened().length();
        }

        @Override
        public CompletionStage<Integer> read(MemorySegment into) {
            return opened().read(into);
        }

        @Override
        public void close() {
            if (file != null) {
                channel(file, 0).close();
            }
        }

        private ObjectSource opened() {
            if (opened == null) {
                try {
                    file = FileChannel.open(path);
                    opened = range.equals(ByteRange.ALL) && !Files.isRegularFile(path)
                            ? channel(file, UNKNOWN_LENGTH)
                            : channel(file.position(range.offset()), range.lengthIn(file.size()));
                } catch (NoSuchFileException missing) {
                    throw new TransferException(TransferOutcome.NOT_FOUND, "there is no such file", missing);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
            return opened;
        }
    }
}
