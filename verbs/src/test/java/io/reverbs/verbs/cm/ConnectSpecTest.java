package io.reverbs.verbs.cm;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ConnectSpecTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private final ConnectSpec spec =
            ConnectSpec.to(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 1), TIMEOUT);

    @Test
    void refusesWhatCouldNeverConnect() {
        expectRefusal(() -> spec.withPrivateData(PrivateData.of(new byte[57])), "limit of 56");
        expectRefusal(() -> spec.withSource(InetAddress.ofLiteral("::1")), "IP version");
        expectRefusal(() -> spec.withEarlyReceives(1, 0), "scatter limit");
        expectRefusal(() -> ConnectSpec.to(spec.destination(), Duration.ZERO), "timeout");
        expectRefusal(() -> ConnectSpec.to(InetSocketAddress.createUnresolved("name", 1), TIMEOUT), "no IP address");
    }

    private static void expectRefusal(ThrowingCallable call, String words) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(words);
    }
}
