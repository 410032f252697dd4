package io.reverbs.samples.plain;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.samples.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** How a command ended, and all that it printed. */
record Run(int status, String output) {
    /** Runs {@code reverbs} in this JVM. */
    static Run reverbs(String words) {
        return reverbs(words, () -> {});
    }

    /** Returns once the server has said that it listens. */
    static CompletableFuture<Run> reverbsServer(String words) {
        CompletableFuture<Void> spoke = new CompletableFuture<>();
        CompletableFuture<Run> run = inBackground(() -> reverbs(words, () -> spoke.complete(null)));
        CompletableFuture.anyOf(spoke, run).join();
        return run;
    }

    /** Returns once {@code listing} shows the port, since these programs do not say when they listen. */
    static CompletableFuture<Run> programServer(String words, String listing, int port) {
        CompletableFuture<Run> run = inBackground(() -> program(words));
        while (!program(listing).output().contains(":" + port + " ")) {
            assertThat(run).isNotDone();
        }
        return run;
    }

    private static CompletableFuture<Run> inBackground(Supplier<Run> command) {
        return CompletableFuture.supplyAsync(command, Thread.ofPlatform().daemon()::start);
    }

    private static Run reverbs(String words, Runnable onOutput) {
        StringWriter output = new StringWriter() {
            @Override
            public void flush() {
                onOutput.run();
            }
        };
        PrintWriter writer = new PrintWriter(output, true);
        int status = Main.commandLine().setOut(writer).setErr(writer).execute(words.split(" "));
        return new Run(status, output.toString());
    }

    static Run program(String words) {
        try {
            Process process = new ProcessBuilder(
                            ("env PATH=/usr/sbin:/usr/bin:/sbin:/bin timeout 600 " + words).split(" "))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return new Run(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void assertEnded(int expected, String text) {
        assertThat(status).as(output).isEqualTo(expected);
        assertThat(output).contains(text);
    }
}
