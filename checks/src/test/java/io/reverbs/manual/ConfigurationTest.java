package io.reverbs.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.ReverbsExtension;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ReverbsExtension.class)
class ConfigurationTest {
    @Test
    void settingsAreChangedInCode(Fabric fabric) {
        ActorSystem<Void> system = fabric.actorTestKit().system();

        ReverbsSettings settings = ReverbsSettings.create(system.settings().config())
                .withName("blobs")
                .with("session.operation-timeout", Duration.ofSeconds(5))
                .withOverrides("session { packet-size = 1MiB, window = 8MiB }");

        assertThat(settings.name()).isEqualTo("blobs");
        assertThat(settings.session().operationTimeout()).hasSeconds(5);
        assertThat(settings.session().window()).isEqualTo(8 << 20);
    }
}
