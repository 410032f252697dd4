package io.reverbs.samples.plain;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @ParameterizedTest
    @CsvSource({
        "rping -a 127.0.0.1, -s",
        "rping -s -c -a 127.0.0.1, mutually exclusive",
        "rping -c, -a",
        "rping -c -a 127.0.0.1 -S 22, -S takes 23 to 65535",
        "rping -c -a 127.0.0.1 -C -1, -C takes 0",
        "rping -c -a 127.0.0.1 -p 70000, -p takes 1 to 65535",
        "pingpong -c -a 127.0.0.1 -n 0, -n takes 1"
    })
    void aBadOptionIsNamedBeforeAnythingStarts(String words, String complaint) {
        Run.reverbs(words).assertEnded(2, complaint);
    }
}
