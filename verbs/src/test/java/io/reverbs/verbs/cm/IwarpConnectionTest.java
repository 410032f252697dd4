package io.reverbs.verbs.cm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.ibverbs.Guest;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Debian's kernels lack the software iWARP driver, so this runs only in a guest that has loaded its own {@code siw}. */
@Tag("siw")
@EnabledIf(value = "guestHasSiw", disabledReason = "needs a guest of testkit/softroce/run with the siw module loaded")
class IwarpConnectionTest extends ConnectionContract {
    private static Guest.ExtraDevice device;

    IwarpConnectionTest() {
        super(() -> Guest.provider(device.name()));
    }

    static boolean guestHasSiw() {
        return System.getenv("SOFTROCE_ADDRESS") != null && Files.exists(java.nio.file.Path.of("/sys/module/siw"));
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
