package io.reverbs.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReverbsSettingsTest {
    private static final ReverbsSettings DEFAULTS = ReverbsSettings.defaults();
    private static final String SECRET = "correct-horse-battery";

    @Test
    void theDefaultLimitsAreReachableTogether() {
        AdmissionSettings limits = DEFAULTS.admission();
        long staging = (long) DEFAULTS.transfer().chunks() * DEFAULTS.transfer().chunkSize();

        assertThat(limits.maxQueuePairs())
                .isGreaterThanOrEqualTo(
                        limits.maxSessions() * DEFAULTS.session().lanes());
        assertThat(limits.maxStaging())
                .isBetween(limits.maxReady() * staging, DEFAULTS.memory().maxSize());
        assertThat(limits.maxStagingPerPrincipal()).isGreaterThanOrEqualTo(limits.maxReadyPerPrincipal() * staging);
    }

    @Test
    void aConfigurationIsReadOverTheDefaults() {
        var settings = ReverbsSettings.create(ConfigFactory.parseString("""
                pekko.loglevel = DEBUG
                reverbs.session.send-queue-size = ${reverbs.session.window}
                reverbs.ibverbs { device = mlx5_0, gid-index = 3, address = "192.0.2.1" }
                """));

        assertThat(settings.session().sendQueueSize()).isEqualTo(1 << 20);
        assertThat(settings.ibverbs().device()).contains("mlx5_0");
        assertThat(settings.ibverbs().gidIndex()).hasValue(3);
        assertThat(settings.ibverbs().port()).isEmpty();
        assertThat(settings.loop()).isEqualTo(DEFAULTS.loop());
    }

    @Test
    void everyProblemIsReportedAtOnceWithKeyValueAndRange() {
        assertThat(problems("loop.count = 0, session.packet-size = 2MiB, provider = tcp, sesion.lanes = 2"))
                .containsExactlyInAnyOrder(
                        "reverbs.loop.count = 0: must be a whole number from 1 to 64",
                        "reverbs.session.packet-size = \"2MiB\": must be a size from 256 B to 1 MiB",
                        "reverbs.provider = \"tcp\": must be one of auto, ibverbs, soft",
                        "reverbs.sesion: unknown setting; the nearest is reverbs.session");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '=', textBlock = """
            admission.max-sessions = -1
            admission.max-queue-pairs = 65537
            admission.max-staging = 100EiB
            queue-pair.retry-count = 8
            queue-pair.send-depth = 4294967424
            session.lanes = 1.5
            session.lanes = null
            session.lanes = [1]
            session.window = -1MiB
            session.window = lots
            session.operation-timeout = 0s
            session.operation-timeout = 366d
            session.operation-timeout = 9223372036854775807d
            loop.spin = -1us
            epoch = 1e30
            ibverbs.port = 4294967297
            ibverbs.address = example.org
            memory.huge-pages = maybe
            name = two words
            session = 5
            """)
    void aBadValueIsOneProblemThatNamesItsKey(String key, String value) {
        assertThat(problems(key + " = " + value)).singleElement().asString().startsWith("reverbs." + key);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            session.window = 32KiB                                         | window            | packet-size
            session.heartbeat-interval = 10s                               | heartbeat-timeout | heartbeat-interval
            recovery.min-backoff = 3s                                      | min-backoff       | max-backoff
            memory.max-size = 64KiB                                        | slab-size         | max-size
            admission.max-ready = 8                                        | per-principal     | max-ready
            session.lanes = 4, admission.max-queue-pairs-per-principal = 3 | per-principal     | lanes
            transfer.chunk-size = 512MiB                                   | per-principal     | chunk-size
            """)
    void aContradictionNamesBothSettings(String hocon, String key, String otherKey) {
        assertThat(problems(hocon)).singleElement().asString().contains(key + " = ", otherKey + " (");
    }

    @Test
    void aBadValueCausesNoContradictionWithItsDefault() {
        assertThat(problems("session { packet-size = 1, window = 4KiB }")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"session.windw,session.window", "window,session.window", "session.packetSize,session.packet-size"})
    void anUnknownKeyIsGivenTheNearestKnownOne(String typed, String meant) {
        assertThat(problems(typed + " = 1")).singleElement().asString().endsWith("reverbs." + meant);
    }

    @Test
    void settingsOfAFeatureThatIsOffAreNotChecked() {
        assertThat(DEFAULTS.withOverrides("provider = soft, ibverbs.hop-limit = 999")
                        .ibverbs())
                .isEqualTo(DEFAULTS.ibverbs());
        assertThat(DEFAULTS.withOverrides("provider = ibverbs, soft.port = -1").soft())
                .isEqualTo(DEFAULTS.soft());
        assertThat(DEFAULTS.withOverrides("pairing = direct, ibverbs.rdma-cm-port = -1")
                        .ibverbs())
                .isEqualTo(DEFAULTS.ibverbs());
        assertThat(problems("ibverbs { hop-limit = 999, rdma-cm-port = -1 }, soft.port = -1"))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2097152", "2M", "2m", "2 MiB", "2048K", "2 mebibytes", "\"2Mi\"", "0.001953125G"})
    void sizesTakeEverySpelling(String size) {
        assertThat(DEFAULTS.withOverrides("session.window = " + size).session().window())
                .isEqualTo(2 << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"90000", "90s", "1.5 minutes", "90000 millis", "90000000us"})
    void durationsTakeEverySpelling(String time) {
        assertThat(DEFAULTS.withOverrides("recovery.deadline = " + time)
                        .recovery()
                        .deadline())
                .hasSeconds(90);
    }

    @Test
    void namesTakeAnyLetterCase() {
        var settings = DEFAULTS.withOverrides(
                "provider = IBVerbs, pairing = RDMA-CM, ibverbs.port = Auto, memory { leak-detection = OFF, huge-pages = On }");

        assertThat(settings.provider()).isEqualTo(ProviderChoice.IBVERBS);
        assertThat(settings.pairing()).isEqualTo(PairingChoice.RDMA_CM);
        assertThat(settings.ibverbs().port()).isEmpty();
        assertThat(settings.memory().leakDetection()).isEqualTo(LeakDetection.OFF);
        assertThat(settings.memory().hugePages()).isTrue();
    }

    @Test
    void aFileSavedOnWindowsIsRead(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("a.conf"), "\uFEFFreverbs {\r\n  name = blobs\r\n}\r\n");

        assertThat(ReverbsSettings.create(ConfigFactory.parseFile(file.toFile()))
                        .name())
                .isEqualTo("blobs");
    }

    @Test
    void changesAccumulateAndKeepTheirPrecision() {
        var settings = DEFAULTS.with("security.secrets", Map.of("default", SECRET, "a.b", SECRET))
                .with("reverbs.loop.spin", Duration.ofNanos(1500))
                .withOverrides("reverbs.epoch = 7")
                .withProvider(ProviderChoice.SOFT)
                .withName("blobs");

        assertThat(settings.security().secrets()).isEqualTo(Map.of("default", SECRET, "a.b", SECRET));
        assertThat(settings.loop().spin()).hasNanos(1500);
        assertThat(settings.epoch()).isEqualTo(7);
        assertThat(settings.provider()).isEqualTo(ProviderChoice.SOFT);
        assertThat(settings.name()).isEqualTo("blobs");
    }

    @Test
    void secretsAreNeverPrinted() {
        var settings = DEFAULTS.with("security.secrets.default", SECRET);

        assertThat(List.of(settings, settings.config(), settings.security().secrets())
                        .toString())
                .doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "security.secrets.default = hunter2",
                "security.secrets = hunter2",
                "security.secrets.default = [hunter2]",
                "security.secret.default = hunter2",
                "security.secrets.other = hunter2-hunter2-hunter2"
            })
    void aProblemWithASecretDoesNotQuoteIt(String hocon) {
        assertThat(problems(hocon))
                .singleElement()
                .asString()
                .contains("secret")
                .doesNotContain("hunter2");
    }

    @Test
    void theDigestCoversExactlyWhatPeersMustAgreeOn() {
        assertThat(List.of("lanes = 1", "packet-size = 8K", "window = 2M", "max-message-size = 2M"))
                .map(change ->
                        DEFAULTS.withOverrides("session." + change).session().digest())
                .doesNotHaveDuplicates();
        assertThat(DEFAULTS.with("session.lanes", 2).session().digest())
                .isEqualTo(DEFAULTS.session().digest());
    }

    private static List<String> problems(String hocon) {
        return catchThrowableOfType(InvalidSettingsException.class, () -> DEFAULTS.withOverrides(hocon))
                .problems();
    }
}
