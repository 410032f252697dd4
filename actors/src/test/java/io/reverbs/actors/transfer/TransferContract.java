package io.reverbs.actors.transfer;

import static io.reverbs.engine.transfer.ObjectSource.UNKNOWN_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Node;
import io.reverbs.actors.OnProvider;
import io.reverbs.actors.Session;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.Ticket;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Transfers between two actor systems, on real threads, real files and a real provider. */
abstract class TransferContract extends OnProvider {
    private static final int BREAKS = 4;

    private Node here;
    private Node there;
    private Engine client;
    private Engine server;
    private Session session;

    @BeforeAll
    void startNodes() {
        here = newNode();
        there = newNode();
    }

    @AfterEach
    void nothingIsLeft() {
        here.stopEngines();
        there.stopEngines();
        assertThat(List.of(client.stats(), server.stats())).allSatisfy(stats -> {
            assertThat(stats.buffers()).isZero();
            assertThat(stats.stagingBytes()).isZero();
            assertThat(stats.readyTransfers()).isZero();
        });
    }

    private TransferClient connect(ObjectStore store) {
        String settings = provider() + """

                session.connect-timeout = 100s
                admission { max-staging = 8MiB, max-staging-per-principal = 8MiB }
                """;
        client = here.engine(settings);
        server = there.engine(settings);
        server.bind("blobs", Transfers.server(server, store));
        session = Node.await(client.connect(server.address(), "blobs"));
        return Transfers.client(session);
    }

    @Test
    void filesGoThereAndBack(@TempDir Path directory) throws IOException {
        TransferClient blobs = connect(new ObjectStore() {
            @Override
            public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                return completedFuture(ObjectSources.file(directory.resolve(request.key()), request.range()));
            }

            @Override
            public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                return completedFuture(ObjectSinks.file(directory.resolve(request.key())));
            }
        });
        Path copy = Files.createFile(directory.resolve("copy"));
        var ownerOnly = PosixFilePermissions.fromString("rw-------");
        Files.setPosixFilePermissions(copy, ownerOnly);
        for (int size : new int[] {0, 1, 40_000, 2_500_001}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            Path original = Files.write(directory.resolve("original"), bytes);
            Node.await(blobs.put("stored", ObjectSources.file(original)).result());
            Node.await(blobs.get("stored", ObjectSinks.file(copy)).result());
            assertThat(Files.mismatch(original, copy)).isNegative();
            assertThat(Files.getPosixFilePermissions(copy)).isEqualTo(ownerOnly);

            Node.await(blobs.put("stored", ObjectSources.stream(Files.newInputStream(original)))
                    .result());
            var tail = new ByteArrayOutputStream();
            Node.await(blobs.get("stored", ByteRange.from(size / 3), ObjectSinks.stream(tail))
                    .result());
            assertThat(tail.toByteArray()).isEqualTo(Arrays.copyOfRange(bytes, size / 3, size));
        }

        assertThatThrownBy(() ->
                        Node.await(blobs.get("missing", ObjectSinks.file(copy)).result()))
                .hasMessageStartingWith("NOT_FOUND");
        assertThatThrownBy(() -> Node.await(blobs.put("stored", new ByteRange(0, 3_000_000), endsEarly())
                        .result()))
                .hasMessageStartingWith("WRONG_LENGTH");
        assertThat(Files.mismatch(directory.resolve("stored"), copy)).isNegative();
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("original", "stored", "copy");
    }

    @Test
    void manyRunAtOnceAndACancelCostsNoRebuild() {
        Generated object = new Generated(1_100_000);
        TransferClient blobs = connect(object);
        List<Transfer> transfers = IntStream.range(0, 6)
                .mapToObj(
                        i -> i % 2 == 0 ? blobs.put("k", object.source(_ -> {})) : blobs.get("k", object.sink(_ -> {})))
                .toList();
        transfers.forEach(
                transfer -> assertThat(Node.await(transfer.result()).crc32c()).isEqualTo(object.crc32c()));

        CompletableFuture<Transfer> self = new CompletableFuture<>();
        Ticket ticket = Node.await(blobs.preparePut("k", ByteRange.ALL, UNKNOWN_LENGTH));
        self.complete(blobs.ready(ticket, new Generated(1L << 40).source(at -> {
                    if (at > 2_000_000) {
                        self.join().cancel();
                    }
                })));
        assertThatThrownBy(() -> Node.await(self.join().result())).hasMessageStartingWith("CANCELLED");
        Node.await(blobs.get("k", object.sink(_ -> {})).result());
        assertThat(Node.await(session.status()).lanes().getFirst().generation()).isZero();
    }

    @Test
    void aTenantWhoseOpensBlockLeavesThreadsForAnother() {
        CompletableFuture<Void> disk = new CompletableFuture<>();
        TransferClient stuck = connect(new ObjectStore() {
            @Override
            public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                if (request.key().equals("slow")) {
                    disk.join();
                }
                return completedFuture(ObjectSources.bytes(new byte[1]));
            }

            @Override
            public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                throw new UnsupportedOperationException();
            }
        });
        ConnectOptions options = ConnectOptions.from(client.settings()).withPrincipal("other");
        TransferClient other = Transfers.client(
                Node.await(client.connect(server.address(), "blobs", _ -> SessionHandler.NONE, options)));
        var tickets = IntStream.range(0, 100)
                .mapToObj(_ -> stuck.prepareGet("slow", ByteRange.ALL))
                .toList();
        try {
            // Requests keep their order, so the refusal shows that the server has every prepare.
            assertThatThrownBy(() -> Node.await(session.request(ByteString.emptyByteString())))
                    .hasMessageContaining("takes no requests");
            Node.await(other.get("quick", ObjectSinks.bytes(1)).result());
        } finally {
            disk.complete(null);
        }
        tickets.forEach(ticket -> Node.await(stuck.cancel(Node.await(ticket))));
    }

    private static ObjectSource endsEarly() {
        return ObjectSources.stream(new ByteArrayInputStream(new byte[2_900_000]));
    }

    /** The system property {@code reverbs.test.object-mib} sets the size. */
    @Test
    void anObjectLargerThanItsStagingOutlivesRebuilds() {
        long size = Long.getLong("reverbs.test.object-mib", 24) << 20;
        Generated object = new Generated(size);
        TransferClient blobs = connect(object);

        Receipt put = finish(blobs.put("big", object.source(breaker(size))));
        Receipt got = finish(blobs.get("big", object.sink(breaker(size))));

        int crc32c = object.crc32c();
        assertThat(List.of(put, got)).allSatisfy(receipt -> {
            assertThat(receipt.bytes()).isEqualTo(size);
            assertThat(receipt.crc32c()).isEqualTo(crc32c);
            assertThat(new String(receipt.result(), UTF_8)).isEqualTo(Long.toString(size));
        });
        int generation = Node.await(session.status()).lanes().getFirst().generation();
        assertThat(generation).isGreaterThanOrEqualTo(2 * BREAKS);
        LoggerFactory.getLogger(getClass())
                .info(
                        "{} MiB: put in {}, got in {}, generation {}, heap of {} MiB",
                        size >> 20,
                        put.duration(),
                        got.duration(),
                        generation,
                        Runtime.getRuntime().maxMemory() >> 20);
    }

    /** With no deadline of the test's own, since the size is open. A transfer that stalls ends by itself. */
    private static Receipt finish(Transfer transfer) {
        return transfer.result().toCompletableFuture().join();
    }

    private Consumer<Long> breaker(long size) {
        AtomicInteger breaks = new AtomicInteger();
        return position -> {
            if (breaks.get() < BREAKS && position > size / (BREAKS + 1) * (breaks.get() + 1)) {
                breaks.incrementAndGet();
                session.breakLane(0);
            }
        };
    }
}
