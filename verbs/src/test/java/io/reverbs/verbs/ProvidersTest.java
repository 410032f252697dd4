package io.reverbs.verbs;

import static io.reverbs.verbs.VerbsException.EPERM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.ibverbs.IbverbsProvider;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.internal.FakeLibrary;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "the fake library uses Linux's C library")
class ProvidersTest {
    private final FakeLibrary library = new FakeLibrary();

    @Test
    void autoTakesADeviceThatIsThere() {
        try (Device device = open("")) {
            assertThat(device.provider()).isEqualTo("ibverbs");
        }
    }

    @Test
    void autoTakesSoftOnRemotingsHostWhereThereIsNoDevice() {
        library.unplug();
        try (Device device = open("")) {
            assertThat(device.provider()).isEqualTo("soft");
            assertThat(device.path().gid()).hasToString("127.0.0.1");
        }
    }

    @Test
    void aDeviceThatCannotBeUsedIsAnErrorNotASlowPath() {
        library.behaviour.put("ibv_open_device", FakeLibrary.failing(0, EPERM));
        assertThatThrownBy(() -> open(""))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("fake0");
    }

    @Test
    void aNamedProviderIsTakenWhateverTheHostHas() {
        try (Device device = open("provider = soft, soft.host = \"127.0.0.2\"")) {
            assertThat(device.path().gid()).hasToString("127.0.0.2");
        }
        library.unplug();
        assertThatThrownBy(() -> open("provider = ibverbs")).isInstanceOf(UnavailableException.class);
    }

    private Device open(String hocon) {
        ReverbsSettings settings = ReverbsSettings.defaults().withOverrides(hocon);
        return Providers.choose(
                        settings, InetAddress.ofLiteral("127.0.0.1"), new IbverbsProvider(settings.ibverbs(), library))
                .open(_ -> {});
    }
}
