package io.reverbs.actors.transfer;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Ready-made sinks, each for one transfer. Making one never blocks. */
public final class ObjectSinks {
    private ObjectSinks() {}

    /** Gathers the object on the heap, as its commit's result: after a GET, {@link Receipt#result}. */
    public static ObjectSink bytes(int maxLength) {
        return new ToMemory(maxLength);
    }

    /**
     * Writes a hidden file beside {@code path}. The commit syncs it, renames it to {@code path} and syncs the directory,
     * so a reader sees the old file or all of the new one. An abort leaves the old one. A file that is
     * replaced keeps its permissions.
     */
    public static ObjectSink file(Path path) {
        return new ToFile(path.toAbsolutePath());
    }

    /** Writes to the stream and closes it. An abort cannot take back what was written. */
    public static ObjectSink stream(OutputStream stream) {
        return channel(Channels.newChannel(stream));
    }

    /** Writes to a blocking channel from its position on, and closes it. An abort cannot take back what was written. */
    public static ObjectSink channel(WritableByteChannel channel) {
        return new ToChannel() {
            @Override
            WritableByteChannel channel() {
                return channel;
            }

            @Override
            void end(boolean keep) throws IOException {
                channel.close();
            }
        };
    }

    private static final class ToMemory implements ObjectSink {
        private final ByteArrayOutputStream gathered = new ByteArrayOutputStream();
        private final int maxLength;

        ToMemory(int maxLength) {
            this.maxLength = maxLength;
        }

        @Override
        public CompletionStage<?> write(MemorySegment bytes) {
            if (bytes.byteSize() > maxLength - gathered.size()) {
                throw new TransferException(
                        TransferOutcome.LIMIT_REACHED, "the object exceeds its sink's " + maxLength + " bytes");
            }
            gathered.writeBytes(bytes.toArray(ValueLayout.JAVA_BYTE));
            return completedFuture(this);
        }

        @Override
        public CompletionStage<byte[]> commit(long length, int crc32c) {
            return completedFuture(gathered.toByteArray());
        }

        @Override
        public void abort(TransferException cause) {}
    }

    private abstract static class ToChannel implements ObjectSink {
        abstract WritableByteChannel channel() throws IOException;

        abstract void end(boolean keep) throws IOException;

        @Override
        public CompletionStage<?> write(MemorySegment bytes) {
            try {
                for (ByteBuffer rest = bytes.asByteBuffer(); rest.hasRemaining(); ) {
                    channel().write(rest);
                }
                return completedFuture(this);
            } catch (IOException failure) {
                return failedFuture(failure);
            }
        }

        @Override
        public CompletionStage<byte[]> commit(long length, int crc32c) {
            try {
                end(true);
                return completedFuture(new byte[0]);
            } catch (IOException failure) {
                return failedFuture(failure);
            }
        }

        @Override
        public void abort(TransferException cause) {
            try {
                end(false);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    private static final class ToFile extends ToChannel {
        private final Path target;
        private final Path draft;
        private @Nullable FileChannel file;

        ToFile(Path target) {
            this.target = target;
            this.draft = target.resolveSibling(".reverbs-" + UUID.randomUUID() + ".part");
        }

        @Override
        FileChannel channel() throws IOException {
            if (file == null) {
                file = FileChannel.open(draft, CREATE_NEW, WRITE);
                if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                    Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
                }
            }
            return file;
        }

        @Override
        void end(boolean keep) throws IOException {
            if (keep) {
                try (FileChannel written = channel()) {
                    written.force(true);
                }
                Files.move(draft, target, ATOMIC_MOVE);
                try (FileChannel directory = FileChannel.open(target.resolveSibling("."))) {
                    directory.force(true);
                } catch (IOException failure) {
                    throw new TransferException(
                            TransferOutcome.IN_DOUBT, "the file is in place, but may not survive a crash", failure);
                }
            } else if (file != null) {
                try (var _ = file) {
                    Files.deleteIfExists(draft);
                }
            }
        }
    }
}
