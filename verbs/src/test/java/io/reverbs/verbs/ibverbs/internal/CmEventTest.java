package io.reverbs.verbs.ibverbs.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.verbs.cm.ConnectionException;
import io.reverbs.verbs.cm.ConnectionException.Reason;
import io.reverbs.verbs.cm.PrivateData;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Soft-RoCE cannot be made to raise all of these. The numbers are those of {@code enum rdma_cm_event_type}. */
class CmEventTest {
    private static final InetSocketAddress PEER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7471);

    private static ConnectionException failure(int type, int status) {
        return new CmEvent(type, status, 1, 1, PrivateData.NONE, 0, 0).failure(PEER);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 0, ADDRESS, 7471",
        "3, 0, ROUTE, 7471",
        "6, 0, UNREACHABLE, 7471",
        "7, 5, UNREACHABLE, reason 5",
        "8, 8, REJECTED, nobody listens",
        "10, 0, DISCONNECTED, 7471",
        "11, 0, DEVICE_REMOVED, 7471"
    })
    void eachWayToFailHasItsReason(int type, int status, Reason reason, String text) {
        assertThat(failure(type, status).reason()).isEqualTo(reason);
        assertThat(failure(type, status)).hasMessageContaining(text);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4, 9})
    void progressIsNoFailure(int type) {
        assertThat(failure(type, 0)).isNull();
    }
}
