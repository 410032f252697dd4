package io.reverbs.samples.plain;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.samples.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** How a command ended, and all that it printed. */
record Run(int status, String output) {
    /** Runs {@code reverbs} in this JVM. */
    static Run reverbs(String words) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        int status = Main.commandLine().setOut(writer).setErr(writer).execute(words.split(" "));
        return new Run(status, output.toString());
    }

    static Run program(String words) {
        try {
            Process process = new ProcessBuilder(
                            ("env PATH=/usr/sbin:/usr/bin:/sbin:/bin timeout 200 " + words).split(" "))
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
