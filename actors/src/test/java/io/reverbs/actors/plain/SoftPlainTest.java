package io.reverbs.actors.plain;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.verbs.cm.ConnectSpec;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SoftPlainTest extends PlainContract {
    @Override
    protected String provider() {
        return "provider = soft";
    }

    @Test
    void whatNeedsRdmaCmSaysSo() {
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        assertThatThrownBy(() -> await(PlainConnections.of(here).listen(loopback, 1, _ -> {})))
                .hasMessageContaining("needs the ibverbs provider");
        assertThatThrownBy(() -> await(a.connection.connect(ConnectSpec.to(loopback, Duration.ofSeconds(1)))))
                .hasMessageContaining("needs the ibverbs provider");
        assertThatThrownBy(() -> engine("pairing = rdma-cm")).hasMessageContainingAll("reverbs.pairing", "soft");
    }
}
