package io.reverbs.samples.store;

import static java.util.concurrent.CompletableFuture.completedStage;

import io.reverbs.actors.transfer.ObjectSinks;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.samples.Failures;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The blobs on one node's disk, and an index of those believed sound. Any thread may use it. No blob is ever deleted:
 * a damaged one leaves the index, so that it is fetched again and replaced in one rename.
 */
final class Replicas implements ObjectStore {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    private final Path folder;
    private final ConcurrentSkipListMap<Digest, Long> sizes = new ConcurrentSkipListMap<>();
    private final long[] summary = new long[Digest.BUCKETS];
    private final Map<Digest, Integer> arriving = new ConcurrentHashMap<>();

    Replicas(Path folder) throws IOException {
        this.folder = folder;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (Digest.isValid(name)) {
                    add(new Digest(name));
                } else if (name.startsWith(".") && name.endsWith(".part")) {
                    // A crash cut this one short.
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
        return completedStage(ObjectSources.file(fileOf(digestOf(request)), request.range()));
    }

    @Override
    public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
        return completedStage(receive(new Blob(digestOf(request), request.length()), TransferOutcome.STORE_FAILED));
    }

    /** A sink whose commit completes once the file and its folder are synced. */
    ObjectSink receive(Blob blob, TransferOutcome onFailure) {
        long free = freeBytes();
        if (blob.size() > free) {
            throw new TransferException(
                    onFailure, "the disk is full: no space for " + blob.size() + " bytes, with " + free + " free");
        }
        Digest digest = blob.digest();
        CheckedSink sink = new CheckedSink(digest, ObjectSinks.file(fileOf(digest)), onFailure);
        arriving.merge(digest, 1, Integer::sum);
        sink.committed().thenAccept(committed -> {
            if (committed) {
                add(digest);
            }
            arriving.computeIfPresent(digest, (_, count) -> count == 1 ? null : count - 1);
        });
        return sink;
    }

    boolean has(Digest digest) {
        return sizes.containsKey(digest);
    }

    /** Whether the blob is neither here nor on its way. */
    boolean lacks(Digest digest) {
        return !arriving.containsKey(digest) && !has(digest);
    }

    /** For each bucket the XOR of its fingerprints, which is equal on two nodes that have the same blobs in it. */
    synchronized long[] summary() {
        return summary.clone();
    }

    List<Blob> list(int bucket) {
        return sizes.tailMap(new Digest("%02x".formatted(bucket) + "0".repeat(62))).entrySet().stream()
                .takeWhile(entry -> entry.getKey().bucket() == bucket)
                .map(entry -> new Blob(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Reads a blob through, on a reader's word that it is damaged. */
    void verify(Digest digest) {
        try {
            if (has(digest) && !Digest.of(fileOf(digest)).equals(digest)) {
                disown(digest, "its bytes do not match its digest");
            }
        } catch (IOException failure) {
            disown(digest, Failures.describe(failure));
        }
    }

    NodeStatus.Disk usage() {
        long bytes = sizes.values().stream().mapToLong(Long::longValue).sum();
        return new NodeStatus.Disk(sizes.size(), bytes, freeBytes());
    }

    private synchronized void add(Digest digest) {
        if (sizes.put(digest, fileOf(digest).toFile().length()) == null) {
            summary[digest.bucket()] ^= digest.fingerprint();
        }
    }

    private synchronized void disown(Digest digest, String reason) {
        if (sizes.remove(digest) != null) {
            summary[digest.bucket()] ^= digest.fingerprint();
            LOG.warn("Blob {} is damaged, and will be fetched from another node: {}", digest, reason);
        }
    }

    private long freeBytes() {
        return folder.toFile().getUsableSpace();
    }

    private Path fileOf(Digest digest) {
        return folder.resolve(digest.hex());
    }

    private static Digest digestOf(ObjectRequest request) {
        if (!Digest.isValid(request.key())) {
            throw new TransferException(TransferOutcome.REJECTED, "a blob's key is its SHA-256");
        }
        return new Digest(request.key());
    }
}
