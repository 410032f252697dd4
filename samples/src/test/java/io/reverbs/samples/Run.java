package io.reverbs.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.apache.pekko.util.ByteString;
import picocli.CommandLine;

/** One run of the command line in this JVM, with its standard streams captured. */
public record Run(int status, ByteString output, String errors) {
    public static Run of(Object... arguments) {
        return withInput(new byte[0], arguments);
    }

    public static Run withInput(byte[] input, Object... arguments) {
        InputStream in = System.in;
        PrintStream out = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        StringWriter errors = new StringWriter();
        System.setIn(new ByteArrayInputStream(input));
        System.setOut(new PrintStream(output, true, UTF_8));
        try {
            CommandLine command = Main.commandLine().setErr(new PrintWriter(errors, true));
            int status =
                    command.execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
            return new Run(status, ByteString.fromArray(output.toByteArray()), errors.toString());
        } finally {
            System.setIn(in);
            System.setOut(out);
        }
    }

    /** The output of a run that must have succeeded. */
    public String text() {
        assertThat(status).as(errors).isZero();
        return output.utf8String().strip();
    }

    public void assertRefused(String... words) {
        assertThat(status).isNotZero();
        assertThat(errors).hasLineCount(1).contains(words);
    }
}
