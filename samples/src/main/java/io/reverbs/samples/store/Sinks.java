package io.reverbs.samples.store;

import io.reverbs.actors.transfer.ObjectSinks;
import io.reverbs.engine.transfer.ObjectSink;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.samples.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A sink for {@link StoreClient#get}, beside those of the library. */
public final class Sinks {
    private Sinks() {}

    /** Writes in place, with no draft and no sync. For scratch files, where a partial one does no harm. */
    public static ObjectSink overwriting(Path file) {
        try {
            return ObjectSinks.stream(Files.newOutputStream(file));
        } catch (IOException failure) {
            throw new TransferException(TransferOutcome.CLIENT_FAILED, Failures.describe(failure), failure);
        }
    }
}
