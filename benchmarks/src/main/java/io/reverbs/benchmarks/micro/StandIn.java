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

/** Builds and loads a libibverbs with no device behind it. It needs {@code cc} and the headers of libibverbs. */
enum StandIn {
    /** A post remembers its id, and a poll hands that back. */
    IDLE,
    /** A SEND is copied into its peer's next shared receive. One thread must do all the posting and polling. */
    LOOPBACK;

    @SuppressWarnings("restricted")
    SymbolLookup compile() {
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

    private void compileTo(Path library) throws IOException {
        Process cc = new ProcessBuilder(
                        "cc", "-O2", "-shared", "-fPIC", "-D" + name(), "-o", library.toString(), "-x", "c", "-")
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
