package io.reverbs.samples.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.samples.Main;
import io.reverbs.samples.doctor.Report.Finding;
import io.reverbs.samples.doctor.Report.Verdict;
import io.reverbs.verbs.Capabilities;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import io.reverbs.verbs.ibverbs.PathChoice;
import io.reverbs.verbs.ibverbs.Survey;
import io.reverbs.verbs.ibverbs.UnavailableException;
import io.reverbs.verbs.ibverbs.UnavailableException.Step;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest {
    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();

    @Test
    void aFileForAnotherAddressWithTightLimitsPassesAndTheTransferStaysOnLoopback() throws IOException {
        Path file = write("""
                pekko.actor.provider = cluster
                pekko.remote.artery.canonical.hostname = ${UNSET_IN_THIS_TEST}
                reverbs { provider = soft, soft { host = 192.0.2.7, port = 1 }, session.operation-timeout = 1ms }
                """);
        var soft = LoopbackTransfer.trial(ReverbsSettings.create(ConfigFile.read(file)))
                .soft();
        assertThat(soft.host()).contains("127.0.0.1");
        assertThat(soft.port()).isZero();

        assertThat(doctor("--config", file.toString(), "--json")).as("%s", out).isZero();
        JsonObject json = JsonParser.parseString(out.toString()).getAsJsonObject();
        assertThat(json.keySet()).contains("provider", "device", "gid");
        assertThat(json.get("provider").getAsString()).isEqualTo("soft");
        assertThat(out.toString()).contains("came back intact");
    }

    @Test
    void allErrorsOfAFileAreListed() throws IOException {
        assertThat(doctor(
                        "--config",
                        write("reverbs { loop.count = 0, session.windw = 1M }").toString()))
                .isOne();
        assertThat(out.toString()).contains("reverbs.loop.count = 0", "the nearest is reverbs.session.window");
    }

    @Test
    void aFileThatCannotBeReadIsExplainedWithoutItsText() throws IOException {
        assertThat(doctor("--config", folder.resolve("absent.conf").toString())).isOne();
        for (String text : List.of(
                "reverbs {\n security.secrets.default = hunter2@hunter2\n}",
                "# settings\rreverbs { name = a }\r",
                "reverbs.security.secrets.default = ${hunter2}")) {
            assertThat(doctor("--config", write(text).toString())).isOne();
        }
        assertThat(out.toString())
                .containsSubsequence("no such file", "line 2: syntax error", "no 'reverbs' block", "has no value")
                .doesNotContain("hunter2");
    }

    @Test
    void aPekkoFileWithNoReverbsBlockMeansTheDefaultsAndSaysSo() {
        var problem = new UnavailableException(Step.DEVICE, "Looking", 19, "there is none");
        Host host = host("", new Survey(List.of(), Optional.empty(), Optional.of(problem)));

        Report report = new Examination(_ -> host, _ -> "moved").run(Optional.of(Path.of("cluster/node1.conf")));

        assertThat(report.healthy()).isTrue();
        assertThat(report.findings().getFirst().text()).contains("no 'reverbs' block");
    }

    @ParameterizedTest
    @CsvSource({
        "LIBRARY,    '',   name = a,                    true,  soft",
        "DEVICE,     '',   provider = ibverbs,          true,  ibverbs",
        "DEVICE,     mlx0, name = a,                    false, soft",
        "PORT,       mlx0, name = a,                    false, ibverbs",
        "PERMISSION, mlx0, name = a,                    false, ibverbs",
        "PORT,       mlx0, provider = soft,             true,  soft",
        "SETTING,    mlx0, ibverbs.device = other,      true,  ibverbs",
        "GID,        mlx0, ibverbs.address = 192.0.2.7, true,  ibverbs",
        "GID,        mlx0, name = a,                    false, ibverbs"
    })
    void onlyADeviceThatIsHereAndCannotBeUsedIsUnhealthy(
            Step step, String kernelDevice, String setting, boolean healthy, String provider) throws IOException {
        var problem = new UnavailableException(step, "Looking", 19, "the remedy");
        Host host = host(kernelDevice, new Survey(List.of(), Optional.empty(), Optional.of(problem)));

        Report report = new Examination(_ -> host, _ -> "moved").run(Optional.of(write("reverbs." + setting)));

        assertThat(report.healthy()).isEqualTo(healthy);
        assertThat(report.provider()).isEqualTo(provider);
        assertThat(report.findings())
                .filteredOn(finding -> finding.verdict() == Verdict.PROBLEM)
                .allMatch(finding -> finding.text().contains("the remedy"));
    }

    @Test
    void aDeviceWhoseTransferFailsIsNamedAndUnhealthy() {
        var address = new DeviceInfo.Address(3, Gid.of(new byte[] {10, 0, 0, 1}), DeviceInfo.Transport.ROCE_V2);
        var port = new DeviceInfo.Port(1, true, 4096, 0, false, List.of(address));
        var device = new DeviceInfo("mlx0", new Capabilities(1, 1, 1, true, true, true, false), List.of(port));
        var choice = new PathChoice("mlx0", port, address, "the only one");
        Host host = host("mlx0", new Survey(List.of(device), Optional.of(choice), Optional.empty()));

        Report report = new Examination(_ -> host, _ -> {
                    throw new IllegalStateException("no packet crossed");
                })
                .run(Optional.empty());

        assertThat(report)
                .extracting(Report::healthy, Report::provider, Report::device, Report::gid)
                .containsExactly(false, "ibverbs", "mlx0", "10.0.0.1");
        assertThat(report.findings()).map(Finding::text).contains("mlx0 port 1: active, MTU 4096");
        assertThat(report.findings().getLast().text()).contains("no packet crossed", "ibv_rc_pingpong -d mlx0 -g 3");
    }

    private static Host host(String kernelDevice, Survey survey) {
        List<String> devices = kernelDevice.isEmpty() ? List.of() : List.of(kernelDevice);
        return new Host(true, List.of(), devices, survey, OptionalLong.empty());
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("node.conf"), text);
    }

    private int doctor(String... arguments) {
        String[] line = Stream.concat(Stream.of("doctor"), Stream.of(arguments)).toArray(String[]::new);
        return Main.commandLine().setOut(new PrintWriter(out)).execute(line);
    }
}
