package io.reverbs.samples.store.cli;

import io.reverbs.samples.Failures;
import io.reverbs.samples.store.Digest;
import io.reverbs.samples.store.StoreClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code reverbs put}. */
@Command(name = "put", description = "Store a file durably on two nodes or more, and print its SHA-256.")
public final class PutCommand extends ClientCommand {
    @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
    Path file = Path.of(STANDARD_STREAM);

    @Override
    void check() throws IOException {
        if (!isStandardInput()) {
            file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
            if (Files.isDirectory(file)) {
                throw new IOException(file + " is a folder; put takes one file");
            }
        }
    }

    @Override
    void run(StoreClient client) throws IOException, InterruptedException {
        Digest digest;
        try (var _ = showProgress(client)) {
            // Pipes can be read only once, and the files of /proc claim to be empty.
            boolean plain = !isStandardInput() && Files.isRegularFile(file) && Files.size(file) > 0;
            digest = client.put(plain ? file : spooled());
        }
        System.out.println(digest);
    }

    private Path spooled() throws IOException {
        Path spool = spool();
        try (InputStream from = isStandardInput() ? System.in : Files.newInputStream(file);
                OutputStream to = Files.newOutputStream(spool)) {
            from.transferTo(to);
        } catch (IOException failure) {
            throw new IOException("cannot copy the input to " + spool + ": " + Failures.describe(failure), failure);
        }
        return spool;
    }

    private boolean isStandardInput() {
        return file.toString().equals(STANDARD_STREAM);
    }
}
