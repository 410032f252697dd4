package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.FileIO;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectStreamsTest extends TwoEngines {
    private static final ByteString CONTENT = bytes(1_000_003);

    private Path directory;
    private Session session;
    private ObjectStreams objects;

    @BeforeEach
    void serveFiles(@TempDir Path temporary) throws IOException {
        directory = temporary;
        Files.write(directory.resolve("original"), CONTENT.toArray());
        session = session(Transfers.server(server, new ObjectStore() {
                    @Override
                    public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                        return CompletableFuture.completedStage(
                                ObjectSources.file(directory.resolve(request.key()), request.range()));
                    }

                    @Override
                    public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                        return CompletableFuture.completedStage(
                                ObjectStreams.objectSink(FileIO.toPath(directory.resolve(request.key())), system));
                    }
                }))
                .near();
        objects = ObjectStreams.of(Transfers.client(session));
    }

    @AfterEach
    void disconnect() {
        await(session.close());
    }

    @ParameterizedTest
    @ValueSource(ints = {8192, 300_000})
    void aFileGoesThereAndBack(int elementSize) {
        Receipt put = await(
                FileIO.fromPath(directory.resolve("original"), elementSize).runWith(objects.put("stored"), system));
        var got = objects.get("stored")
                .toMat(FileIO.toPath(directory.resolve("copy")), Keep.both())
                .run(system);
        assertThat(await(got.second()).getCount()).isEqualTo(CONTENT.size());
        assertThat(await(got.first()).crc32c()).isEqualTo(put.crc32c());
        assertThat(directory.resolve("copy")).hasBinaryContent(CONTENT.toArray());
    }

    @Test
    void theManualsExampleCopiesAFile() {
        Path file = directory.resolve("original");
        Path copy = directory.resolve("copy");

        ObjectStreams objects = ObjectStreams.of(Transfers.client(session));
        await(FileIO.fromPath(file).runWith(objects.put("key"), system));
        await(objects.get("key").runWith(FileIO.toPath(copy), system));

        assertThat(copy).hasSameBinaryContentAs(file);
    }

    @Test
    void aRangeAndAnEmptyObjectAreServed() {
        assertThat(await(objects.get("original", new ByteRange(7, 70_000)).runWith(joined(), system)))
                .isEqualTo(CONTENT.slice(7, 70_007));
        assertThat(await(Source.single(ByteString.emptyByteString()).runWith(objects.put("empty"), system))
                        .bytes())
                .isZero();
        assertThat(await(objects.get("empty").runWith(Sink.seq(), system))).isEmpty();
    }

    @Test
    void aMissingObjectFailsTheSource() {
        assertThat(failureOf(objects.get("missing").run(system)))
                .isInstanceOf(TransferException.class)
                .hasMessageContaining("NOT_FOUND");
    }

    @Test
    void aStoreThatFailsCancelsTheStream() {
        var running = Source.repeat(CONTENT)
                .watchTermination(Keep.right())
                .toMat(objects.put("no/such/directory"), Keep.both())
                .run(system);
        assertThat(failureOf(running.second())).hasMessageContaining("STORE_FAILED");
        await(running.first());
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aStreamOfAnotherLengthThanPromisedFails(int error) {
        var put = Source.single(CONTENT).runWith(objects.put("stored", ByteRange.ALL, CONTENT.size() + error), system);
        assertThat(failureOf(put)).isInstanceOf(TransferException.class);
    }
}
