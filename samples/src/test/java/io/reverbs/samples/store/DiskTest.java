package io.reverbs.samples.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
    private static final Digest ABC = new Digest("BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD");

    @TempDir
    Path folder;

    @Test
    void aFolderOfAnotherFormatIsRefused() throws IOException {
        DataFolder.open(folder).close();
        DataFolder.open(folder).close();
        Files.writeString(folder.resolve("FORMAT"), "reverbs-store 2\n");
        assertThatThrownBy(() -> DataFolder.open(folder)).hasMessageContaining("'reverbs-store 2'");
    }

    @Test
    void aBlobOutlivesARestartAndADraftDoesNot() throws IOException {
        Replicas replicas = new Replicas(folder);
        written(replicas, "abc").commit(3, 0).toCompletableFuture().join();
        written(replicas, "ab");

        assertThat(new Replicas(folder).list(0xba)).containsExactly(new Blob(ABC, 3));
        assertThat(folder.toFile().list()).containsExactly(ABC.hex());
    }

    @Test
    void bytesOfAnotherDigestAreNotKept() throws IOException {
        Replicas replicas = new Replicas(folder);
        ObjectSink sink = written(replicas, "abd");
        assertThatThrownBy(() -> sink.commit(3, 0)).hasMessageContaining("do not match");
        sink.abort(new TransferException(TransferOutcome.CORRUPT, ""));

        assertThat(replicas.lacks(ABC)).isTrue();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aBlobLargerThanTheFreeSpaceIsRefusedAtOnce() throws IOException {
        Replicas replicas = new Replicas(folder);
        assertThatThrownBy(() -> replicas.receive(new Blob(ABC, Long.MAX_VALUE), TransferOutcome.STORE_FAILED))
                .hasMessageContaining("disk is full");
    }

    private static ObjectSink written(Replicas replicas, String text) {
        ObjectSink sink = replicas.receive(new Blob(ABC, 3), TransferOutcome.STORE_FAILED);
        sink.write(MemorySegment.ofArray(text.getBytes(UTF_8)))
                .toCompletableFuture()
                .join();
        return sink;
    }
}
