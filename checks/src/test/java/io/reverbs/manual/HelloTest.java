package io.reverbs.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class HelloTest {
    @Test
    void theFirstExamplePrintsItsReply() {
        PrintStream screen = System.out;
        var printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Hello.main();
        } finally {
            System.setOut(screen);
        }
        assertThat(printed.toString(UTF_8).lines()).contains("Hello, RDMA");
    }
}
