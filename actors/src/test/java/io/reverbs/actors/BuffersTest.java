package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Cause;
import io.reverbs.engine.Grant;
import io.reverbs.engine.GrantTerms;
import io.reverbs.engine.RemoteAddress;
import java.io.IOException;
import java.io.NotSerializableException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.Serializer;
import org.apache.pekko.serialization.Serializers;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.event.Level;

/** Leases and users' own segments, as an engine hands them out. */
class BuffersTest extends TwoEngines {
    @TempDir
    Path folder;

    @Test
    void aLeaseNeverShowsItsLastHoldersBytes() {
        Engine engine = engine("memory.max-size = 1MiB");
        Buffer first = filled(engine, 1 << 20, 7);
        CompletionStage<Buffer> waiting = engine.lease(1 << 20);
        first.release();
        try (Buffer second = await(waiting)) {
            assertFilled(second, 0);
            second.segment().fill((byte) 7);
        }
        try (Buffer third = engine.tryLease(1000).orElseThrow()) {
            assertFilled(third, 0);
        }
    }

    @Test
    void aCancelledLeaseTakesNothingFromThoseBehindIt() {
        Engine engine = engine("memory.max-size = 1MiB");
        Buffer all = await(engine.lease(1 << 20));
        engine.lease(1 << 20).toCompletableFuture().cancel(false);
        CompletionStage<Buffer> behind = engine.lease(1 << 20);
        all.release();
        await(behind).release();
    }

    @Test
    void aLeakIsReportedWithItsCallerWhenTheEngineStops() {
        Engine engine = engine("");
        BlockingQueue<LogEntry> log = new LinkedBlockingQueue<>();
        engine.logTo(Level.WARN, log::add);
        try (Buffer _ = await(engine.lease(1))) {
            await(engine.stop());
        }
        assertThat(next(log).message()).contains("still leased");
        assertThat(next(log).failure().orElseThrow()).hasStackTraceContaining("aLeakIsReportedWithItsCaller");
    }

    @Test
    void aSegmentThatCannotBeRegisteredIsToldWhy() {
        Engine engine = engine("");
        MemorySegment closed;
        try (Arena arena = Arena.ofShared()) {
            closed = arena.allocate(8);
        }
        try (Arena confined = Arena.ofConfined()) {
            Map.of(
                            "Heap",
                            MemorySegment.ofArray(new byte[8]),
                            "empty",
                            MemorySegment.NULL,
                            "closed",
                            closed,
                            "confined",
                            confined.allocate(8))
                    .forEach((why, memory) -> assertThatThrownBy(() -> await(engine.register(memory)))
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContaining(why));
        }
    }

    @Test
    void aSegmentLargerThan4GibIsReachedAtItsFarEnd() throws IOException {
        connect("", ECHO);
        long size = 5L << 30;
        try (Arena arena = Arena.ofShared();
                FileChannel sparse = FileChannel.open(Files.createFile(folder.resolve("sparse")), READ, WRITE);
                Buffer local = filled(client, 4096, 9)) {
            Buffer remote = await(server.register(sparse.map(MapMode.READ_WRITE, 0, size, arena)));
            Grant grant = await(accepted.grant(remote.all(), GrantTerms.WRITE));

            await(session.write(local.all(), grant.address().plus(size - 4096)));

            assertThat(remote.segment().asSlice(size - 4096).mismatch(local.segment()))
                    .isNegative();
            assertThat(remote.getLong((1L << 30) - 8)).isZero();
            remote.release();
            grant.revoke();
            await(remote.reclaimed());
        }
    }

    @Test
    void aReadOnlyMappingIsServedAndNeverWritten() throws IOException {
        connect("", ECHO);
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("text"), new byte[] {5, 5, 5}));
                Buffer mapped = await(server.register(file.map(MapMode.READ_ONLY, 0, 3, Arena.ofAuto())));
                Buffer local = await(client.lease(3))) {
            await(session.read(
                    await(accepted.grant(mapped.all(), GrantTerms.READ)).address(), local.all()));
            assertFilled(local, 5);

            RemoteAddress theirs =
                    await(session.grant(local.all(), GrantTerms.READ)).address();
            assertThat(failureOf(accepted.grant(mapped.all(), GrantTerms.WRITE)))
                    .hasMessageContaining("read-only");
            assertThat(failureOf(accepted.read(theirs, mapped.all()))).hasMessageContaining("read-only");
        }
    }

    @Test
    void anArenaThatIsClosedUnderAGrantFailsItsAccessesAndNothingElse() {
        connect("", ECHO);
        Arena arena = Arena.ofShared();
        try (Buffer own = await(server.register(arena.allocate(1 << 20)));
                Buffer local = await(client.lease(1 << 20))) {
            RemoteAddress address =
                    await(accepted.grant(own.all(), GrantTerms.READ)).address();
            await(session.read(address, local.all()));
            // An arena cannot close until the server has left the system call that sent those bytes.
            await(session.request(ByteString.fromString("done?")));
            arena.close();

            assertThatThrownBy(() -> await(accepted.send(own.all()))).isInstanceOf(IllegalStateException.class);
            // If the server's rebuild overtakes its rejection, the read is replayed and finds the grant gone.
            assertThat(failureOf(session.read(address, local.all())).cause())
                    .isIn(Cause.PEER_REJECTED, Cause.NO_SUCH_GRANT);
            // The rebuild has dropped the grant's window, and another cannot be bound.
            try (Buffer again = await(client.lease(8))) {
                assertThat(failureOf(session.read(address, again.all())).cause())
                        .isEqualTo(Cause.NO_SUCH_GRANT);
            }
            assertThat(await(session.request(ByteString.fromString("alive"))).utf8String())
                    .isEqualTo("alive");
        }
    }

    @Test
    void anAddressCrossesRemotingWithoutJavaSerializationAndBadBytesDoNot() {
        Serialization serialization = SerializationExtension.get(node.system);
        RemoteAddress address = new RemoteAddress(-1, 2, 1L << 40, 5);
        Serializer serializer = serialization.findSerializerFor(address);
        String manifest = Serializers.manifestFor(serializer, address);
        byte[] bytes = serializer.toBinary(address);
        assertThat(serialization
                        .deserialize(bytes, serializer.identifier(), manifest)
                        .get())
                .isEqualTo(address);

        byte[] outside = bytes.clone();
        outside[24] = 1;
        Map.of("32 bytes, not 31", Arrays.copyOf(bytes, 31), "outside a grant", outside)
                .forEach((why, bad) -> assertThatThrownBy(
                                serialization.deserialize(bad, serializer.identifier(), manifest)::get)
                        .isInstanceOf(NotSerializableException.class)
                        .hasMessageContaining(why));
    }
}
