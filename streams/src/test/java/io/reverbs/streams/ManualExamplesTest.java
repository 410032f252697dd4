package io.reverbs.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.RemoteAddress;
import io.reverbs.engine.SessionHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.FileIO;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/streams.md. */
class ManualExamplesTest extends TwoEngines {
    private static final ByteString CONTENT = bytes(200_000);

    private Path file;
    private Path copy;

    @BeforeEach
    void writeFile(@TempDir Path directory) throws IOException {
        file = Files.write(directory.resolve("file"), CONTENT.toArray());
        copy = directory.resolve("copy");
    }

    @Test
    void echo() {
        await(ReverbsStreams.of(server).bindAndHandle("echo", Flow.create(), system));

        CompletionStage<List<ByteString>> replies = Source.single(ByteString.fromString("hello"))
                .via(ReverbsStreams.of(client).outgoingConnection(server.address(), "echo"))
                .runWith(Sink.seq(), system);

        assertThat(await(replies)).containsExactly(ByteString.fromString("hello"));
    }

    @Test
    void remoteMemory() {
        var ends = session(_ -> SessionHandler.NONE);
        Session session = ends.near();
        RemoteAddress address = grant(ends.far(), CONTENT.size());

        SessionStreams remote = SessionStreams.of(session).withParallelism(8).withChunkSize(128 * 1024);
        long length = await(FileIO.fromPath(file).runWith(remote.write(address), system));
        await(remote.read(address, length).runWith(FileIO.toPath(copy), system));

        Source<Long, NotUsed> firstWords = remote.readBuffers(address, length).via(Flow.fromFunction(buffer -> {
            try (buffer) {
                return buffer.getLong(0);
            }
        }));

        assertThat(copy).hasSameBinaryContentAs(file);
        assertThat(await(firstWords.runWith(Sink.seq(), system)))
                .hasSize(2)
                .startsWith(Long.reverseBytes(CONTENT.asByteBuffer().getLong()));
        await(session.close());
    }
}
