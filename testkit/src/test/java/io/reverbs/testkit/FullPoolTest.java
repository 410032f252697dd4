package io.reverbs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.reverbs.actors.Session;
import io.reverbs.engine.Buffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.junit.jupiter.api.Test;

/** A pool that is full must not stop the messages that would empty it. */
class FullPoolTest extends TwoNodes {
    private static final int POOL = 256 * 1024;

    private static CompletionStage<Done> sendAndRelease(Session on, Buffer buffer) {
        try (buffer) {
            return on.send(buffer.all());
        }
    }

    @Test
    void twoEndsThatHaveLentEachOtherAllTheirMemoryStillReceive() {
        connect("memory { slab-size = 256KiB, max-size = 256KiB }");
        Buffer near = lease(client, POOL, 1);
        Buffer far = lease(server, POOL, 2);

        List.of(sendAndRelease(session, near), sendAndRelease(accepted, far)).forEach(fabric::await);

        assertThat(service.received).singleElement().matches(bytes -> bytes.size() == POOL && bytes.head() == 1);
        assertThat(clientService.received).singleElement().matches(bytes -> bytes.size() == POOL && bytes.head() == 2);
    }
}
