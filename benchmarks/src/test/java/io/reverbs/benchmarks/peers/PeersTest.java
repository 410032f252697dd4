package io.reverbs.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.benchmarks.harness.Subject;
import io.reverbs.benchmarks.harness.Trial;
import io.reverbs.benchmarks.harness.Workload;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeersTest {
    @ParameterizedTest
    @ValueSource(classes = {TcpFloor.class, NettyEpoll.class, AeronIpc.class, PekkoTcp.class, Artery.class})
    void carriesCheckedMessagesBetweenTwoProcesses(Class<? extends Subject> type) throws Exception {
        Subject subject = type.getConstructor().newInstance();
        assumeTrue(subject.available(), "its native library does not load on this platform");
        var timing = new Trial.Timing(0, 0.5, 30);
        var trial = new Trial("peer", Workload.BULK, subject.apis().getFirst(), 70_001, 3, 1, 0, timing);

        assertThat(subject.run(trial).figures().get("ops_per_s")).isPositive();
    }
}
