package io.reverbs.benchmarks.micro;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Builds and loads the libibverbs that does nothing. It needs {@code cc} and the headers of libibverbs. */
final class StandIn {
    private StandIn() {}

    @SuppressWarnings("restricted")
    static SymbolLookup compile() {
        try {
            Path library = Files.createTempFile("reverbs-stand-in", ".so");
            try {
                compileTo(library);
                return SymbolLookup.libraryLookup(library, Arena.global());
            } finally {
                Files.deleteIfExists(library);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("This benchmark needs cc and libibverbs-dev", e);
        }
    }

    private static void compileTo(Path library) throws IOException {
        Process cc = new ProcessBuilder("cc", "-O2", "-shared", "-fPIC", "-o", library.toString(), "-x", "c", "-")
                .redirectErrorStream(true)
                .start();
        try (InputStream source = Objects.requireNonNull(StandIn.class.getResourceAsStream("stand-in.c"));
                var input = cc.getOutputStream()) {
            source.transferTo(input);
        }
        String complaints = new String(cc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (cc.onExit().join().exitValue() != 0) {
            throw new IOException(complaints);
        }
    }
}
