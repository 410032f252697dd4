package io.reverbs.samples.store.cli;

import io.reverbs.actors.transfer.ObjectSinks;
import io.reverbs.samples.store.Digest;
import io.reverbs.samples.store.Sinks;
import io.reverbs.samples.store.StoreClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code reverbs get}. */
@Command(name = "get", description = "Read a blob. Nothing is written unless all of it matches its digest.")
public final class GetCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "DIGEST", description = "What put printed, in any letter case.")
    String digest = "";

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "The file to make or replace, or - for standard output.")
    Path file = Path.of(STANDARD_STREAM);

    @Override
    void check() throws IOException {
        var _ = blob();
        if (!isStream()) {
            if (Files.isDirectory(file)) {
                throw new IOException(file + " is a folder; name a file in it");
            }
            Path folder = Objects.requireNonNull(target().getParent());
            if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
                throw new IOException(folder + " is not a folder that you can write to");
            }
        }
    }

    @Override
    void run(StoreClient client) throws IOException, InterruptedException {
        Path target = isStream() ? spool() : target();
        try (var _ = showProgress(client)) {
            client.get(blob(), () -> isStream() ? Sinks.overwriting(target) : ObjectSinks.file(target));
        }
        if (isStandardOutput()) {
            Files.copy(target, System.out);
        } else if (isStream()) {
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
                Files.copy(target, out);
            }
        }
    }

    private Digest blob() {
        return new Digest(digest.strip());
    }

    /** A symbolic link stays, and its file is replaced. */
    private Path target() throws IOException {
        return Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    }

    /** A pipe or a device cannot be replaced by a rename. */
    private boolean isStream() {
        return isStandardOutput() || (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file));
    }

    private boolean isStandardOutput() {
        return file.toString().equals(STANDARD_STREAM) || file.equals(Path.of("/dev/stdout"));
    }
}
