package io.reverbs.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 8, 63, 64, 65, 71, 72, 73, 4096, 4104, 4111, 4112, 8200})
    void acceptsItsOwnMessageAndNoOther(int size) {
        var payload = new Payload(size);
        byte[] bytes = new byte[3 + size];
        var message = MemorySegment.ofArray(bytes);
        payload.write(message, 3, 5);
        payload.stamp(message, 3, 64);

        payload.check(message, 3, size, 64);
        assertThatThrownBy(() -> payload.check(message, 3, size, 65)).isInstanceOf(RunFailure.class);
        assertThatThrownBy(() -> payload.check(message, 3, size - 1, 64)).isInstanceOf(RunFailure.class);
        for (int at = 3; at < bytes.length; at++) {
            bytes[at] ^= 1;
            assertThatThrownBy(() -> payload.check(message, 3, size, 64)).isInstanceOf(RunFailure.class);
            bytes[at] ^= 1;
        }
    }
}
