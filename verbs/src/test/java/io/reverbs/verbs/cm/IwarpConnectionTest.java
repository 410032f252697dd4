package io.reverbs.verbs.cm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.contract.OnSoftRoce;
import io.reverbs.verbs.ibverbs.Guest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@OnSoftRoce
class IwarpConnectionTest extends ConnectionContract {
    private static Guest.ExtraDevice device;

    IwarpConnectionTest() {
        super(() -> Guest.provider(device.name()));
    }

    @BeforeAll
    static void addDevice() {
        device = Guest.ExtraDevice.add("siw0", "siw", "203.0.113.1");
    }

    @AfterAll
    static void removeDevice() {
        device.close();
    }

    @Test
    void theDeviceSaysThatItNeedsTheManagerAndHasAnIpAddress() {
        assertThat(a.device.capabilities().needsConnectionManager()).isTrue();
        QueuePairAddress address = qa.toInit(1);
        assertThat(address.path().gid().toInetAddress()).isEqualTo(device.address());
        assertThatThrownBy(() -> qa.toReadyToReceive(address)).hasMessageContaining("rdma_cm");
    }
}
