package io.reverbs.testkit;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most heartbeats ask for no completion, so a quiet lane has requests that hold on to what its loop shares. */
class IdleLanesTest extends TwoNodes {
    @ParameterizedTest
    @ValueSource(ints = {1, 2000})
    void quietLanesThatAllWakeAtOnceDoNotWaitForAHeartbeat(int size) {
        start("loop.send-packets = 4", Habit.NO_INLINE_DATA);
        List<Session> sessions = Stream.generate(() -> open(client)).limit(60).toList();
        ByteString request = ByteString.fromArrayUnsafe(new byte[size]);

        for (int round = 0; round < 8; round++) {
            fabric.run(ofMillis(2300));
            assertThat(timed(() -> sessions.stream()
                            .map(each -> each.request(request))
                            .toList()
                            .forEach(fabric::await)))
                    .isLessThan(ofMillis(50));
        }
    }
}
