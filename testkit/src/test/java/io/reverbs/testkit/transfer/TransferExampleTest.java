package io.reverbs.testkit.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSinks;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.ObjectRequest;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.ObjectStore;
import io.reverbs.engine.transfer.Receipt;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.engine.transfer.TransferRecord;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The manual's examples. */
@ExtendWith(ReverbsExtension.class)
class TransferExampleTest {
    @Test
    void aFileIsPutAndAPartOfItGot(Fabric fabric, @TempDir Path directory) throws IOException {
        Engine server = fabric.node("server").engine();
        Engine client = fabric.node("client").engine();
        Path report = Files.writeString(directory.resolve("report.txt"), "Quarterly figures");
        List<TransferRecord> records = new ArrayList<>();

        ObjectStore store = new ObjectStore() {
            @Override
            public CompletionStage<ObjectSource> openForRead(ObjectRequest request) {
                return completedFuture(ObjectSources.file(fileOf(request), request.range()));
            }

            @Override
            public CompletionStage<ObjectSink> openForWrite(ObjectRequest request) {
                if (!request.range().equals(ByteRange.ALL)) {
                    throw new TransferException(TransferOutcome.BAD_RANGE, "objects are put whole");
                }
                return completedFuture(ObjectSinks.file(fileOf(request)));
            }

            private Path fileOf(ObjectRequest request) {
                if (!request.key().matches("[a-z0-9]{1,64}")) {
                    throw new TransferException(TransferOutcome.REJECTED, "a key is 1 to 64 letters and digits");
                }
                return directory.resolve(request.principal() + "." + request.key());
            }
        };
        server.bind("blobs", Transfers.server(server, store, records::add));

        Session session = fabric.await(client.connect(server.address(), "blobs"));
        TransferClient blobs = Transfers.client(session);
        CompletionStage<Receipt> part = blobs.put("report", ObjectSources.file(report))
                .result()
                .thenCompose(_ -> blobs.get("report", new ByteRange(0, 9), ObjectSinks.bytes(1024))
                        .result());

        assertThat(fabric.await(part).result()).asString(UTF_8).isEqualTo("Quarterly");
        assertThat(records).extracting(TransferRecord::bytes).containsExactly(17L, 9L);
    }
}
