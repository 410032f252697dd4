package io.reverbs.samples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ShortSamplesTest {
    @Test
    void aRequestIsAnswered() {
        assertThat(Run.of("hello").text()).isEqualTo("Hello, world");
    }

    @Test
    void theServerCountsEveryRowThatClientsFetch() {
        assertThat(Run.of("parameters").text()).contains("fetched 2560 rows", "add up to 2560");
    }
}
